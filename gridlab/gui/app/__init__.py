"""The main window with its menus and files, and starting it."""
