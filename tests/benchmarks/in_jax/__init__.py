"""The learners in JAX, as fast as we could write them: `jit`, `vmap` over the seeds, and `scan`.

Each rule takes what it has learned, a step and its random numbers, and returns that and the next action.
It comes with what it knows at first, and with how many random numbers a step takes.
"""
