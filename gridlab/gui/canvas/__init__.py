"""The world on the screen, and the tools that paint on it."""
