"""Worlds that can be painted, typed and saved, and the MDPs that they stand for."""
