"""The pictures of a table world: a diagram, two charts or a list. They load when one is first drawn."""
