"""Figures and animations as files. `Picture` makes each kind."""
