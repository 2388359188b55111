"""What the bundle's executable runs."""

from gridlab.cli.main import main

raise SystemExit(main())
