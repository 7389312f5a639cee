"""What the compiled solvers share. They see positions only as records (model/keys.py)."""
