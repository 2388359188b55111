"""Figures and animations for slides, drawn by the code that draws the window."""
