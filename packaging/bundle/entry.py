"""What the bundle's executable runs: a command, or the child process for a user's program."""

import sys

from gridlab.programs import CHILD_FLAG

if sys.argv[1:2] == [CHILD_FLAG]:
    from gridlab.programs.child.main import main as run_program

    run_program(sys.argv[2])
else:
    from gridlab.cli.main import main

    raise SystemExit(main())
