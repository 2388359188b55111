"""Running an algorithm forward and back."""
