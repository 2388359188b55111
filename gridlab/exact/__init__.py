"""The solver: exact answers that the algorithms are measured against."""
