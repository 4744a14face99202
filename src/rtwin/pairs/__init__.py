"""A migration that is stated once, in pyproject.toml, and the commands `run` and `trace`."""
