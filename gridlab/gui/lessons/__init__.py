"""Lessons in the window: moving between steps, making them, and presenting."""
