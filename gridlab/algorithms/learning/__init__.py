"""Algorithms that learn from experience."""
