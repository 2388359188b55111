"""The picture of a world. `draw_scene` draws a `Scene`."""
