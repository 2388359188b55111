"""The parts of the window. Each watches the workspace, and never another panel."""
