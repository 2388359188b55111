"""Comparing runs: the Compare menu and the table of pinned runs."""
