"""Users' own programs: running one in a child process, and recording what it writes in its tables."""

CHILD_FLAG = "--run-program"
"""Makes the bundle's executable the child, since the bundle has no other Python."""
