"""The running side of the window: transport, algorithm, inspector and plots."""
