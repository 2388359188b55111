"""Car rental's rows rise, as in Figure 4.2 of Sutton & Barto."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import gridlab
from tests.gui.driving import LEFT, PLAIN, press, surface


def test_clicks_and_keys_select_the_cell_that_is_drawn_there(launch):
    window = launch(gridlab.load("jacks-car-rental"))
    for pane in window.canvas.panes():
        top_left = pane.grid.shown.topLeft().toPoint() + QPoint(2, 2)
        QTest.mouseClick(surface(window), LEFT, PLAIN, top_left)
        assert window.workspace.view.selected == (20, 0)
        press(window, "Alt+Down", "Alt+Right")
        assert window.workspace.view.selected == (19, 1)
