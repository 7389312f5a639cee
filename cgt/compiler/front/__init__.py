"""From Python to the IR. docs/compiler.md explains the method, and which module does what."""
