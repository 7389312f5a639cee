"""The sweep of `retrograde`, in Python and compiled."""
