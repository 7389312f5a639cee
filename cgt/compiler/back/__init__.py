"""From the IR to machine code, through LLVM."""
