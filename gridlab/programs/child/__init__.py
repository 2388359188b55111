"""The child process that runs a user's program. It must start fast, so it loads no numba, scipy or Qt."""
