"""Check my answers: the table of a student's own estimates, and its marking."""
