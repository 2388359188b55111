"""The picture of a world as a grid of cells."""
