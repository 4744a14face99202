"""`rtwin trace`: the statements at which an R script and its port first part.

record.R and in_port/ write a log of what each statement made (log.py). lineage.py reads from it where each
column came from. matching.py finds, by value, what the other side has too, and descent.py walks back from a
result that differs. ranking.py orders the statements there, and tracing.py puts it all into checks.
"""
