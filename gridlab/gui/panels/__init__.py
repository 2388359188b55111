"""The panels that edit the world."""
