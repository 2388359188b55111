"""Users' own programs: running one in a child process, and recording what it writes in its tables."""
