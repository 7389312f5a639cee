"""The sweep of `retrograde`: in Python and compiled, alone and with help."""
