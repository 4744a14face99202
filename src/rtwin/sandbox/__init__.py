"""Where the user's code runs, in either language: a scratch copy, behind a guard on writes."""
