from gridlab.cli.main import main

raise SystemExit(main())
