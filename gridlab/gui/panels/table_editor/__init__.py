"""The editor of a table world's rows and states. It loads when a table's settings are first shown."""
