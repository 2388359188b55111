"""Plots of a run. `catalogue` lists them, and `paint_chart` draws a `Chart`."""
