"""Experiments: many settings and seeds, measured and averaged."""
