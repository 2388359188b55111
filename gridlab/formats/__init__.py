"""Reading and writing files: world files, plain maps and printed tables."""
