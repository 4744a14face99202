"""Which part, column and row of one value goes with which of the other."""
