"""Comparing runs: the Compare menu, the table of pinned runs and the window of experiments."""
