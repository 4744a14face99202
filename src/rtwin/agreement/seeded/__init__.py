"""Agreement of runs that depend on a random seed."""
