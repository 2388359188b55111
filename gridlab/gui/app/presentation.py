"""Full screen, with the step's text, the canvas and the transport, and the panels that the step asks for."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QWidget

from gridlab.coursework.moments import PANELS, usual_panels
from gridlab.gui.features.lessons.commands import LessonCommands
from gridlab.gui.features.lessons.step_bar import TYPE_SIZE
from gridlab.gui.model.view_state import PANE_FIELDS
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.canvas import CanvasPanel
from gridlab.gui.panels.division import divide
from gridlab.gui.panels.inspector import Inspector
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.panels.rules import RuleSliders
from gridlab.gui.panels.transport import TransportBar
from gridlab.gui.widgets.basics import button, hbox, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.magnifier import Magnifier
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.render.drawing import drawn_size
from gridlab.render.grid.scene import Scene
from gridlab.render.plots.catalogue import leading_plot
from gridlab.render.text import font

_ENLARGED = 1.45
"""The size of type against the window's, on a screen of 1280×720. Larger screens get more."""
_NOTICE_ROOM = 22
_INSPECTOR_WIDTH = 330
_INSPECTOR_SHARES = {False: 0.4, True: 0.27}
"""The most of the width that the inspector takes, without a plot and with one."""
_HEIGHTS = {"inspector": 360, "pseudocode": 170}
"""The room that each part of the inspector wants, at the window's size of type."""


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
        self._added: set[str] = set()
        """The panels that the presenter turned on, which stay from step to step."""
        self._removed: set[str] = set()
        """Those turned off, until the next step."""
        self.plots = PlotsPanel(workspace, ("trace",))
        self.inspector: Inspector | None = None
        self.side: Magnifier | None = None
        """The inspector and its enlargement exist only while they are shown."""
        self._made_for = self._scale()
        self.rules, self.transport = self._scaled_controls()
        self.menu = button("Show ▾", "Choose what stands with the grid", role="quiet")
        self.menu.setMenu(make_menu(Menu("", self.rows()), self))
        self._rules_row, self._footer = QWidget(), styled(QWidget(), "panel")
        self._rules_box = hbox(None, (self.rules, 4), None, on=self._rules_row, margins=(0, 8, 0, 0))
        self._footer_box = hbox((self.transport, 1), 16, self.menu, 12, on=self._footer, spacing=0)
        self._pictures, self._middle = hbox(self.plots, spacing=0), QWidget()
        self._across = hbox(
            (vbox(self._rules_row, (self._pictures, 1), spacing=0), 1), on=self._middle, spacing=0
        )
        self._column = vbox((self._middle, 1), self._footer, on=self, spacing=0)
        self._middle.installEventFilter(self)
        self.addActions(self._window.menuBar().actions())  # or their keys would go with the menu bar
        QShortcut(QKeySequence("Esc"), self, self._escape)
        lessons.steps.plot_changed.connect(self._follow_plot)
        workspace.document.opened.connect(self._removed.clear)
        for signal in (workspace.document.opened, lessons.model.changed, self.plots.content_changed):
            signal.connect(self._arrange)
        workspace.view.changed.connect(self._follow_view)

    @property
    def is_on(self) -> bool:
        return self._contents is not None

    @property
    def panels(self) -> set[str]:
        """Those of PANELS that are turned on."""
        visit = self._lessons.model.visit
        selects_cell = bool(visit and visit.moment.cell)
        return {*(self._lessons.steps.panels or usual_panels(selects_cell)), *self._added} - self._removed

    def rows(self) -> list[Row]:
        def row(key: str, name: str) -> Action:
            return Action(name, partial(self._toggle_panel, key), checked=lambda: key in self.panels)

        return [*(row(*each) for each in PANELS.items()), None, Action("Stop Presenting", self.leave)]

    def toggle(self) -> None:
        if self.is_on:
            self.leave()
        else:
            self.enter()

    def enter(self) -> None:
        window = self._window
        self._geometry = window.saveGeometry()
        self._fit_controls()
        self._column.insertWidget(0, self._lessons.bar)
        self._pictures.insertWidget(0, self._lessons.picture, 1)
        self._contents = window.takeCentralWidget()
        assert self._contents
        self._contents.setParent(window)  # hidden, but its dialogs still open over this window
        window.setCentralWidget(self)
        self._apply_mode()
        self._follow_plot()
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
            self._place_inspector(set())
            self._lessons.take_back()
            self._apply_mode()
            contents.show()
            window.restoreGeometry(self._geometry)
            window.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:  # so that the usual layout is the one remembered
            self.leave()
        elif watched is self._middle and isinstance(event, QResizeEvent):
            self._arrange()
        return False

    def _escape(self) -> None:
        if self.inspector and self.inspector.prediction.open_question:
            self.inspector.prediction.dismiss()
        else:
            self.leave()

    def _toggle_panel(self, key: str) -> None:
        if key in self.panels:
            self._added.discard(key)
            self._removed.add(key)
        else:
            self._added.add(key)
            self._removed.discard(key)
        self._arrange()

    def _follow_view(self, name: str) -> None:
        if name in PANE_FIELDS:
            self._arrange()

    def _follow_plot(self) -> None:
        plot, frame = self._lessons.steps.plot, self._workspace.playback.frame
        usual = leading_plot(frame.spec) if frame else "trace"
        self.plots.choose(self.plots.panes[0], plot if plot and plot in self.plots.offered() else usual)
        self._arrange()

    # Placing

    def _arrange(self) -> None:
        if not self.is_on:
            return
        panels, visit = self.panels, self._lessons.model.visit
        shows_run = self._lessons.steps.plot != "gradients" and self._workspace.view.view != "layout"
        will_plot = self.plots.has_content or bool(visit and (visit.moment.route or visit.moment.pins))
        self._rules_row.setVisible("rules" in panels)
        self.plots.setVisible(with_plot := shows_run and will_plot and "plot" in panels)
        taken = self._place_inspector(panels & _HEIGHTS.keys() if shows_run else set(), with_plot)
        rules = self._rules_row.sizeHint().height() if "rules" in panels else 0
        self._place_plot(self._middle.size() - QSize(taken, rules))

    def _place_inspector(self, parts: set[str], with_plot: bool = False) -> int:
        """Show these parts of the inspector, as large as they fit, and return the width that they take."""
        if not parts:
            if self.side:
                self.side.hide()
                self.side.deleteLater()
                self.side = self.inspector = None
            return 0
        if not self.side:
            self.inspector = styled(Inspector(self._workspace), "panel")
            self.side = Magnifier(self.inspector)
            self._across.addWidget(self.side)
        assert self.inspector
        self.inspector.show_parts(arithmetic="inspector" in parts, pseudocode="pseudocode" in parts)
        wanted = sum(_HEIGHTS[part] for part in parts)
        widest = _INSPECTOR_SHARES[with_plot] * self._middle.width() / _INSPECTOR_WIDTH
        self.side.set_zoom(max(1.0, min(self._scale(), self._middle.height() / wanted, widest)))
        self.side.setFixedWidth(round(_INSPECTOR_WIDTH * self.side.zoom))
        return self.side.width()

    def _place_plot(self, room: QSize) -> None:
        """Put the plot beside or below the grid, as the window would if it were smaller by the scale."""
        scale, view = self._scale(), self._workspace.view
        scene = Scene(
            self._workspace.document.settled_world, **{name: getattr(view, name) for name in PANE_FIELDS}
        )

        def cell(canvas: QSize) -> float:
            return drawn_size(scene, QRectF(0, 0, canvas.width(), canvas.height() - _NOTICE_ROOM))

        _, plot, edge, _ = divide(QRect(0, 0, *(room / scale).toTuple()), cell, {}, plots=True)
        beside = edge == "right"
        self._pictures.setDirection(
            QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom
        )
        self._pictures.setAlignment(self.plots, Qt.AlignmentFlag.AlignCenter)
        width, height = plot.width(), plot.height()
        self.plots.setFixedSize(QSize(min(width, 3 * height), min(height, width)) * scale)

    # Sizes of type

    def _scale(self) -> float:
        screen = self._window.screen().size()
        return _ENLARGED * min(screen.width() / 1280, screen.height() / 720)

    def _scaled_controls(self) -> tuple[RuleSliders, TransportBar]:
        return RuleSliders(self._workspace, self._made_for), TransportBar(self._workspace, self._made_for)

    def _fit_controls(self) -> None:
        """Remake the sliders and the transport bar if the window has moved to a screen of another size."""
        if self._made_for != self._scale():
            self._made_for, old = self._scale(), (self.rules, self.transport)
            self.rules, self.transport = new = self._scaled_controls()
            for box, before, after in zip((self._rules_box, self._footer_box), old, new, strict=True):
                box.replaceWidget(before, after)
                before.deleteLater()

    def _apply_mode(self) -> None:
        panel, scale = self._panel, self._scale() if self.is_on else 1.0
        self._window.menuBar().setVisible(not self.is_on)
        panel.set_only_grid(self.is_on)
        panel.setContentsMargins(0, 0, 0, round(_NOTICE_ROOM * scale) if self.is_on else 0)
        panel.canvas.type_scale = scale
        panel.canvas.fit()
        panel.banner.words.setFont(font(12 * scale))
        self.menu.setFont(font(12 * scale))
        self._lessons.bar.set_type_size(TYPE_SIZE * scale)
        self.plots.panes[0].set_type_scale(scale)
