"""The row above the grid: the world's title, its main rules and the choice of view."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.rules import RuleSliders, other_rules
from gridlab.gui.widgets.basics import button, described, hbox, tooltip, vbox
from gridlab.gui.widgets.elided import ElidedLabel
from gridlab.gui.widgets.fields import in_words
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.render.grid.scene import action_kind

VIEWS = {
    "Ctrl+5": Segment("layout", "Layout", "Only the world, with its tiles' settings or its table."),
    "Ctrl+1": Segment("values", "Values", "Each state's value, and the policy's arrows."),
    "Ctrl+2": Segment("q", "Q", "The value of each action."),
    "Ctrl+3": Segment(
        "error", "Error", "Each value minus the true one. Arrows that are not optimal are red."
    ),
    "Ctrl+4": Segment("visits", "Visits", "How often each state has been updated."),
}
"""The views, by their keys."""
SETTINGS_TIP = "The world's other settings and the tile's, in the inspector's place."
_ONE_ROW = 870
"""In less width than this, the rules take a row of their own."""


@guarded
class Header(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, self._view = document, view = workspace.document, workspace.view
        self.title = ElidedLabel("title")
        self.rules = RuleSliders(workspace)
        self.more = button("", "", lambda: setattr(view, "show_settings", not view.show_settings))
        self.more.setProperty("role", "quiet")
        self.more.setCheckable(True)
        self.more.setFixedWidth(54)
        segments = [each._replace(tip=f"{each.tip} ({key})") for key, each in VIEWS.items()]
        self.views = Segmented("View", segments, padding=8)
        self._all_rules = QWidget()
        hbox((self.rules, 1), self.more, on=self._all_rules, spacing=4)
        self._row = hbox((self.title, 1), self._all_rules, self.views, spacing=6)
        self._rows = vbox(self._row, on=self, margins=(14, 6, 12, 2), spacing=5)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.views.chosen.connect(lambda name: setattr(view, "view", name))
        for signal in (document.changed, document.opened, document.status_changed):
            signal.connect(self._follow_world)
        view.changed.connect(self._follow_view)
        self._follow_world()
        self._follow_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        home = self._row if self.width() >= _ONE_ROW else self._rows
        if home.indexOf(self._all_rules) < 0:
            home.insertWidget(1, self._all_rules)

    def _follow_world(self) -> None:
        world = self._document.world
        self.title.setText(title := world.title or self._document.name)
        self.title.setToolTip(tooltip(f"{title[:200]}\nDouble-click to edit the title and the notes."))
        self.views.set_text("q", "Policy" if action_kind(world) == "amounts" else "Q")
        unusual = [
            f"{option.label}: {in_words(option, value)}"
            for option in other_rules(world)
            if (value := getattr(world.rules, option.name)) != option.default
        ]
        self.more.setText(f"{len(unusual)} more" if unusual else "More")
        described(self.more, "More rules", "\n".join([*unusual, SETTINGS_TIP]))

    def _follow_view(self) -> None:
        self.views.set_current(self._view.view)
        self.more.setChecked(self._view.show_settings)
        self.more.setEnabled(self._view.view != "layout")
