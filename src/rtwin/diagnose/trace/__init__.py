"""`rtwin trace`: find the statements at which an R script and its port first differ.

1. Each side's recorder logs the values that every statement makes (log.py).
2. read_history.py turns a log into a `History`, and lineage.py works out where each column came from.
3. matcher.py finds, by value, which columns and rows both sides have.
4. starts.py lists the ways in which a result differs, and walk_back.py follows each to its earliest source.
5. first_difference.py chooses among those, and ranking.py orders the statements there.

The search only names lines. Every verdict comes from `compare`.
"""
