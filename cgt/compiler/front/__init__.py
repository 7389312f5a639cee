"""The front end: from Python's syntax to the IR. docs/compiler.md explains the method."""
