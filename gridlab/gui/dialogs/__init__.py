"""Dialogs, and what they share."""
