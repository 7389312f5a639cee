"""The inner loop of `retrograde`, in Python and compiled."""
