"""Watching the user's own program: its verdict, its source and its printing."""
