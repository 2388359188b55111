"""Tests draw without a display. One that draws in this process takes `qapp`, which all of them share."""

import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if "WINDIR" in os.environ:  # there, that platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", f"{os.environ['WINDIR']}/Fonts")
