"""Tests draw without a display. One that draws in this process takes `qapp`, which all of them share."""

import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"
