"""From a question to its answer: which solver, which table, and what is known already."""
