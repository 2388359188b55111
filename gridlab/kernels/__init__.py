"""What compiled code shares: the decorators and their cache, the Bellman look-ahead and random numbers."""

PRECOMPILE_FLAG = "--precompile-for"
"""With the app's process id, it makes the command the child that fills the cache."""
