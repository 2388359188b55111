"""Drawing on any QPainter, with no widgets: the window, exports and notebooks share it."""
