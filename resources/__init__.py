"""Bundled worlds, lessons and icons."""
