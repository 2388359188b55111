"""The yardstick: exact answers that the algorithms are measured against."""
