"""The algorithms, and the catalogue that names them."""
