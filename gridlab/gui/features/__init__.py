"""Commands with dialogs of their own. Each is handed the few things that it uses."""
