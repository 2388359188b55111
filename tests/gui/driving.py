"""Using the window as a person does: with the mouse on cells, with keys, and through menus and dialogs."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QPushButton

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def turn_wheel(widget, at, notches):
    places = QPointF(at), QPointF(widget.mapToGlobal(at)), QPoint(), QPoint(0, 120 * notches)
    event = QWheelEvent(*places, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(widget, event)


def world_of(window):
    return window.workspace.document.world


def surface(window):
    return window.canvas.viewport()


def spot(window, cell):
    QApplication.processEvents()
    return window.canvas.panes()[0].grid.box(cell).center().toPoint()


def click(window, cell, button=LEFT, modifier=PLAIN):
    QTest.mouseClick(surface(window), button, modifier, spot(window, cell))


def drag(window, *cells, button=LEFT, release=True):
    points = [spot(window, cell) for cell in cells]
    QTest.mousePress(surface(window), button, PLAIN, points[0])
    for point in points[1:]:
        QTest.mouseMove(surface(window), point)
    if release:
        QTest.mouseRelease(surface(window), button, PLAIN, points[-1])


def press(window, *keys):
    for key in keys:
        if not window.isActiveWindow():
            window.activateWindow()
            assert QTest.qWaitForWindowActive(window)
        combination = QKeySequence(key)[0]
        QTest.keyClick(window.focusWidget() or window, combination.key(), combination.keyboardModifiers())


def choose(window, *path):
    """Open the menus along a path, and trigger the row at its end."""
    menu, opened = window.menuBar(), []
    for name in path:
        action = next(each for each in menu.actions() if each.text().replace("&", "").startswith(name))
        if action.menu():
            menu = action.menu()
            menu.aboutToShow.emit()
            opened.append(menu)
    assert action.isEnabled()
    for menu in opened:
        menu.aboutToHide.emit()
    action.trigger()


def type_into(box, text):
    box = box if isinstance(box, QLineEdit) else box.findChild(QLineEdit)
    box.setFocus()
    box.selectAll()
    QTest.keyClick(box, Qt.Key.Key_Delete)
    QTest.keyClicks(box, text)


def enter(box, text):
    type_into(box, text)
    QTest.keyClick(box.findChild(QLineEdit) or box, Qt.Key.Key_Return)


def dialog(window):
    """The dialog that is in front, or None."""
    QApplication.processEvents()
    shown = [each for each in reversed(window.findChildren(QDialog)) if each.isVisible()]
    return max(shown, key=QDialog.isModal, default=None)


def answer(window, text):
    buttons = dialog(window).findChildren(QPushButton)
    QTest.mouseClick(next(each for each in buttons if each.text() == text), LEFT)


def pick_file(window, path):
    chooser = dialog(window)
    assert isinstance(chooser, QFileDialog)
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    chooser.accept()
