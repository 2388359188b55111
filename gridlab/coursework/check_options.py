"""What can be chosen about a check. Importing this loads no numba."""

from gridlab.options import Option

CHECK_OPTIONS: tuple[Option, ...] = ()
