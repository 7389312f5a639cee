"""The runtime library: Python's builtins and methods, written in the Python that compiles.

`stand_ins.py` maps each builtin to its *stand-in* here. Stand-ins are inlined where they are
called, and never run in Python. So a test such as `isinstance` costs nothing: it is decided at
compile time.
"""
