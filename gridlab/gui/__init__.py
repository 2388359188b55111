"""The window, in layers: model, widgets, canvas, dialogs, panels, features, app."""
