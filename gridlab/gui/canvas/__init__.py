"""The picture of the world, and the tools that paint on it."""
