"""What the families share: reading a fit, matching terms, tolerances, and the sheet of fields."""
