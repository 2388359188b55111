"""The state that the window shows, and the threads that work on it. No widgets."""
