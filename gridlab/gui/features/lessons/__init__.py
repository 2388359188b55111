"""Lessons in the window: moving between steps, and making them."""
