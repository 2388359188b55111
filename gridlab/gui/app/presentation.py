"""Full screen, with only the step's text, the canvas, one plot and the transport."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QWidget

from gridlab.gui.features.lessons.commands import LessonCommands
from gridlab.gui.features.lessons.step_bar import StepText
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.canvas import CanvasPanel
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.panels.transport import TransportBar
from gridlab.gui.widgets.basics import hbox, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.render.text import font

_ENLARGED = 1.45
"""The size of type against the window's, on a screen of 1280×720. Larger screens get more."""
_NOTICE_ROOM = 22


@guarded
class Presentation(QWidget):
    """The full-screen view. It replaces the window's contents and takes its canvas, so all keys work."""

    def __init__(
        self, window: QMainWindow, workspace: Workspace, lessons: LessonCommands, panel: CanvasPanel
    ) -> None:
        super().__init__(window)
        styled(self, "canvas").hide()
        self._window, self._workspace, self._lessons, self._panel = window, workspace, lessons, panel
        self._contents: QWidget | None = None
        self._geometry = self._window.saveGeometry()
        self.text = StepText(lessons.model)
        self.plots = PlotsPanel(workspace, ("trace",))
        self._transport_scale = self._scale()
        self.transport = TransportBar(self._workspace, self._transport_scale)
        self._middle = hbox()
        self._middle.addWidget(self.plots, 0, Qt.AlignmentFlag.AlignVCenter)
        self._column = vbox(self.text, (self._middle, 1), self.transport, on=self)
        self.addActions(self._window.menuBar().actions())  # or their keys would go with the menu bar
        QShortcut(QKeySequence("Esc"), self, self.leave)
        lessons.steps.plot_changed.connect(self._follow_plot)
        for signal in (self._workspace.document.opened, self._workspace.view.changed):
            signal.connect(self._fit_plot)

    @property
    def is_on(self) -> bool:
        return self._contents is not None

    def toggle(self) -> None:
        if self.is_on:
            self.leave()
        else:
            self.enter()

    def enter(self) -> None:
        window = self._window
        self._geometry = window.saveGeometry()
        self._fit_transport()
        self._middle.insertWidget(0, self._lessons.picture, 1)
        self._contents = window.takeCentralWidget()
        assert self._contents
        self._contents.setParent(window)  # hidden, but its dialogs still open over this window
        window.setCentralWidget(self)
        self._apply_mode()
        self.text.refresh()
        self._follow_plot()
        self._fit_plot()
        self._workspace.view.notice = ""
        self.show()
        window.installEventFilter(self)
        window.showFullScreen()
        window.setFocus()

    def leave(self) -> None:
        window, contents, self._contents = self._window, self._contents, None
        if contents:
            window.removeEventFilter(self)
            window.takeCentralWidget()
            window.setCentralWidget(contents)
            self.setParent(window)
            self.hide()
            self._lessons.take_back_picture()
            self._apply_mode()
            contents.show()
            window.restoreGeometry(self._geometry)
            window.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:  # so that the usual layout is the one remembered
            self.leave()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_plot()

    def _fit_plot(self) -> None:
        """Size the plot, which gives way to a pair of grids."""
        if self.is_on:
            share = 0.42 if len(self._panel.canvas.panes()) == 1 else 0.32
            height = min(0.8 * share * self.width(), 0.56 * self.height())
            self.plots.panes[0].setFixedSize(round(share * self.width()), round(height))

    def _scale(self) -> float:
        screen = self._window.screen().size()
        return _ENLARGED * min(screen.width() / 1280, screen.height() / 720)

    def _fit_transport(self) -> None:
        """Remake the transport bar if the window has moved to a screen of another size."""
        if self._transport_scale != self._scale():
            self._transport_scale, old = self._scale(), self.transport
            self.transport = TransportBar(self._workspace, self._transport_scale)
            self._column.replaceWidget(old, self.transport)
            old.deleteLater()

    def _apply_mode(self) -> None:
        panel, scale = self._panel, self._scale() if self.is_on else 1.0
        self._window.menuBar().setVisible(not self.is_on)
        panel.set_only_grid(self.is_on)
        panel.setContentsMargins(0, 0, 0, round(_NOTICE_ROOM * scale) if self.is_on else 0)
        panel.canvas.type_scale = scale
        panel.canvas.fit()
        panel.banner.words.setFont(font(12 * scale))
        self.text.set_type_size(15.5 * scale)
        self.plots.panes[0].set_type_scale(scale)

    def _follow_plot(self) -> None:
        plot = self._lessons.steps.plot
        self.plots.setVisible(plot != "gradients")
        self.plots.choose(self.plots.panes[0], plot if plot and plot in self.plots.offered() else "trace")
