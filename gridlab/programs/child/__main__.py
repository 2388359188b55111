import sys

from gridlab.programs.child.main import main

main(sys.argv[1])
