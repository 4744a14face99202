"""What a run found, as plain data: comparisons, the journal, the exit code, and what may be shown."""
