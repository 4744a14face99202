"""Whether the cells that were paired are equal."""
