"""Python's builtins and methods, written in the Python that compiles.

`table` says which function stands for which. These functions are inlined where they are called and
never run in Python, so a test such as `isinstance` costs nothing: its answer is known by then.
"""
