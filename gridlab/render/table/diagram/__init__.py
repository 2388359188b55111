"""A table as the book's diagram. Its graph gets places, then routes for its arrows, then labels."""
