"""The middle of the window: the header, the grid with its plots, and the notes or news."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from gridlab.gui.canvas.world_canvas import WorldCanvas
from gridlab.gui.dialogs.world import DescribeDialog
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.grid_area import GridArea
from gridlab.gui.panels.header import Header
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.widgets.banner import HEIGHT, MARGIN, Banner
from gridlab.gui.widgets.basics import button, hbox, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.gui.widgets.wrapped import WrappedLabel
from gridlab.render.grid.scene import Scene
from gridlab.render.keys import native_keys
from gridlab.render.table.forms import form_of, forms_of
from gridlab.worlds.table import TableWorld

_ARROWS = (
    Segment("greedy", "Greedy", "Show the arrows that are best under the current values."),
    Segment("followed", "Followed", "Show the policy that is being evaluated."),
)
_FORMS = (
    Segment("diagram", "Diagram", "Draw the states, their actions and where those lead."),
    Segment("charts", "Charts", "Plot the values and the policy against the states' numbers."),
    Segment("list", "List", "List the states. Click a column's heading to sort by it."),
)
_MOST_NOTE_LINES = 4


@guarded
class CanvasPanel(QWidget):
    def __init__(self, workspace: Workspace, plots: PlotsPanel) -> None:
        super().__init__()
        styled(self, "canvas")
        self._workspace = workspace
        document, view = workspace.document, workspace.view
        self.header = Header(workspace)
        self.canvas = WorldCanvas(workspace)
        self.area = GridArea(workspace, self.canvas, plots)
        self.notes = WrappedLabel("muted", _MOST_NOTE_LINES)
        self.arrows = Segmented("Arrows", _ARROWS, padding=7)
        self.arrows.setStyleSheet("QPushButton { min-height: 17px }")
        self.alone = button(
            "End side by side", "Show only this run", workspace.comparisons.end_side_by_side, icon="close"
        )
        self.alone.setIconSize(QSize(10, 10))
        self.alone.setStyleSheet("padding: 0 8px; min-height: 22px; font-size: 12px")
        self.forms = Segmented("Drawn as", _FORMS, padding=7)
        self.forms.setStyleSheet("QPushButton { min-height: 17px }")
        self.edit = button(
            "Edit table", "Show the table's rows, in the inspector's place", self._toggle_editor
        )
        self.edit.setCheckable(True)
        self.edit.setStyleSheet("padding: 0 8px; min-height: 22px; font-size: 12px")
        self._footer = QWidget()
        notes = vbox(self.notes, margins=(0, 5, 0, 3))
        row = hbox(
            (notes, 1),
            self.alone,
            self.arrows,
            self.forms,
            self.edit,
            on=self._footer,
            margins=(MARGIN, 0, 12, 1),
            spacing=8,
        )
        row.addStrut(HEIGHT - 1)
        vbox(self.header, (self.area, 1), self._footer, on=self, spacing=0)
        self.banner = Banner(self, self.notes)

        self.arrows.chosen.connect(lambda name: setattr(view, "greedy_arrows", name == "greedy"))
        self.forms.chosen.connect(lambda name: setattr(view, "table_form", name))
        self.banner.placed.connect(self._make_room_for_banner)
        document.stack.indexChanged.connect(self._make_room_for_banner)
        self.banner.dismiss.clicked.connect(self._dismiss)
        self.banner.link.clicked.connect(lambda: view.offer and view.offer.accept())
        for line in (self.header.title, self.notes):
            line.double_clicked.connect(lambda: DescribeDialog(self.window(), document).open())
        for signal in (document.changed, document.opened, view.changed):
            signal.connect(self._refresh)
        workspace.playback.frame_changed.connect(self._offer_arrows)
        document.opened.connect(self.arrows.hide)
        self.arrows.hide()
        self._refresh()

    def set_only_grid(self, only: bool) -> None:
        """Leave out the header, the plots and the notes, or bring them back."""
        self.header.setVisible(not only)
        self._footer.setVisible(not only)
        self.area.set_only_grid(only)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.place()

    def _make_room_for_banner(self) -> None:
        if not self._workspace.document.in_drag:  # the grid holds still under a stroke
            self._footer.setMinimumHeight(0 if self.banner.isHidden() else self.banner.height() + 2)

    def _offer_arrows(self) -> None:
        if frame := self._workspace.playback.frame:
            self.arrows.setVisible(frame.algorithm.evaluates_only and self._workspace.view.view != "layout")
        elif not self._workspace.problem:
            self.arrows.hide()

    def _toggle_editor(self) -> None:
        self._workspace.view.show_settings = self.edit.isChecked()

    def _offer_table_controls(self) -> None:
        world, view = self._workspace.document.world, self._workspace.view
        forms = forms_of(world) if isinstance(world, TableWorld) else []
        self.edit.setVisible(bool(forms) and view.view != "layout")
        self.edit.setChecked(view.show_settings)
        self.forms.setVisible(len(forms) > 1)
        for name, segment in self.forms.buttons.items():
            segment.setVisible(name in forms)
        if forms:
            self.forms.set_current(form_of(Scene(world, table_form=view.table_form)))

    def _refresh(self) -> None:
        document, view, problem = self._workspace.document, self._workspace.view, self._workspace.problem
        self.notes.set_text(document.world.notes)
        self.arrows.set_current("greedy" if view.greedy_arrows else "followed")
        self.alone.setVisible(view.beside is not None)
        self._offer_arrows()
        self._offer_table_controls()
        if view.targeting:
            self.banner.say(f"Click the cell that {view.targeting} leads to. Esc cancels.", "chosen")
        elif problem:
            self.banner.say(f"This world can't run yet: {problem}.", "problem")
        else:
            link = view.offer.label if view.offer and view.offer.notice == view.notice else ""
            self.banner.say(native_keys(view.notice), "chosen", link)
        self.notes.words.setVisible(self.banner.isHidden())

    def _dismiss(self) -> None:
        self._workspace.view.targeting, self._workspace.view.notice = None, ""
