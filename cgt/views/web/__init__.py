"""The page of `cgt serve`. Its routes and their JSON are internal."""
