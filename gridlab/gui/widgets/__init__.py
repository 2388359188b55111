"""Controls that know nothing of the open world, and the theme."""
