"""Dynamic programming: chapter 4 of Sutton & Barto."""
