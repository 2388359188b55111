"""What compiled code shares: the decorators and their cache, the Bellman look-ahead and random numbers."""
