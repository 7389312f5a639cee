"""The back end: from the IR to machine code, through LLVM."""
