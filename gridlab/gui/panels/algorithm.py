"""The panel for the algorithm and its options, which are saved with the world."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QInputDialog, QWidget

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError
from gridlab.gui.dialogs.files import ask_for_program
from gridlab.gui.model.watched_code import WatchedCode, code_options
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import button, described, hbox, label, tooltip, vbox
from gridlab.gui.widgets.fields import ChoiceField, Dropdown, in_words
from gridlab.gui.widgets.form import OptionForm
from gridlab.mdp import DIRECTIONS, action_title
from gridlab.options import Option, defaults
from gridlab.runs.settings import resolve
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World

CONTINUING_TIP = "An edit keeps the present values and lets the change spread, instead of replaying the run."
_LONGEST_VALUE = 32
_FILE, _CHANCES = "\0file", "\0chances"
_CODE, _NEW_CODE = "\0code", "\0new code"
_CODE_TIP = "Run a Python file or a notebook of your own, and step through what it does."


def _for_a_table(options: tuple[Option, ...]) -> list[Option]:
    """Without the headings of a Gaussian policy and the features of walls, which only a grid has."""
    return [
        replace(each, choices=tuple(name for name in each.choices if name != "walls"))
        for each in options
        if each.name != "policy_class"
    ]


def _phrase(option: Option, given: Any) -> str:
    """What the summary says of an option: nothing, for a minor one at its default."""
    value = in_words(option, given)
    if len(value) > _LONGEST_VALUE:
        value = f"…{value[-_LONGEST_VALUE:]}"
    if option.phrase:
        return option.phrase.format(value)
    if given == option.default:
        return ""
    return f"{option.label[:1].lower()}{option.label[1:]}: {value}"


class AlgorithmPanel(QWidget):
    """The choice of algorithm, over its options: in a line of words, or unfolded into a form."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Algorithm and options")
        self._workspace, self._document = workspace, workspace.document
        self._playback = workspace.playback
        self._spec = CATALOGUE[DEFAULT]
        self._code: WatchedCode | None = None
        """The program that was last watched, which stays in the list."""
        self._recorded: AlgorithmSpec | None = None
        self._options: dict[str, Option] = {}
        self._values: dict[str, Any] = {}
        self._built_for: object = None
        self._expanded = False
        self._remembered: dict[str, dict[str, Any]] = {}
        self.list = described(Dropdown(), "Algorithm", "")
        for spec in CATALOGUE.values():
            self.list.addItem(spec.label, spec.name)
            self.list.setItemData(self.list.count() - 1, tooltip(spec.summary), Qt.ItemDataRole.ToolTipRole)
        self.list.insertSeparator(sum(not spec.learns for spec in CATALOGUE.values()))
        self.list.insertSeparator(self.list.count())
        self.list.addItem("Your own code…", _NEW_CODE)
        self.list.setItemData(self.list.count() - 1, tooltip(_CODE_TIP), Qt.ItemDataRole.ToolTipRole)
        self.list.activated.connect(lambda: self._choose(self.list.currentData()))
        self.more = button("Options ▸", "Show or hide the algorithm's options", self._toggle, role="quiet")
        self.more.setFixedWidth(68)
        self.summary = label(role="muted", wrap=True)
        self.form = OptionForm(())
        self.continuing = QCheckBox("Continue from these values after an edit")
        described(self.continuing, "Continue from these values", CONTINUING_TIP)
        self.continuing.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.continuing.clicked.connect(workspace.playback.set_continuing)
        self._unfolded = QWidget()
        vbox(self.form, self.continuing, on=self._unfolded, margins=(0, 3, 0, 3), spacing=6)
        choice = hbox((self.list, 1), self.more, spacing=10)
        vbox(choice, self.summary, self._unfolded, on=self, margins=(14, 7, 10, 6), spacing=4)
        workspace.playback.state_changed.connect(self._follow_playback)
        self._playback.code_changed.connect(self._refresh)
        self._playback.frame_changed.connect(self._follow_recording)
        self._document.opened.connect(self._remembered.clear)
        for signal in (self._document.opened, self._document.changed, self._document.run_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        world = self._document.world
        try:
            self._spec, values = resolve(world)
        except InputError:  # the status line says why, and any choice here mends it
            self._spec, values = CATALOGUE.get(str(world.run.get("algorithm")), CATALOGUE[DEFAULT]), {}
        entry, tip, options = self._spec.name, self._spec.summary, self._spec.options
        if code := self._playback.code:
            self._list_code(code)
            entry, tip, values = _CODE, str(code.path), code.options
            options = code_options(self._recorded.tape if self._recorded else None)
        offered = _for_a_table(options) if isinstance(world, TableWorld) else options
        self._options = {each.name: each for each in offered}
        self._values = defaults(offered) | {name: values[name] for name in self._options.keys() & values}
        self.list.setCurrentIndex(self.list.findData(entry))
        described(self.list, "Algorithm", tip)
        self._show_options()

    def _list_code(self, code: WatchedCode) -> None:
        if self._code is None:
            self.list.insertItem(self.list.count() - 1, "", _CODE)
        self._code = code
        self.list.setItemText(
            self.list.findData(_CODE), self._recorded.label if self._recorded else code.path.name
        )

    def _follow_recording(self) -> None:
        frame = self._playback.frame
        if (recorded := frame.spec if frame and frame.spec.tape else None) is not self._recorded:
            self._recorded = recorded
            self._refresh()

    def _follow_playback(self) -> None:
        if self.continuing.isChecked() != self._workspace.playback.continuing:
            self._show_options()

    def _show_options(self) -> None:
        continuing = self._workspace.playback.continuing
        self.continuing.setChecked(continuing)
        self.continuing.setVisible(self._playback.code is None)
        parts = [
            phrase for name, value in self._values.items() if (phrase := _phrase(self._options[name], value))
        ]
        if self._playback.code:
            parts.append("runs again whenever you save it")
        elif continuing:
            parts.append("continues after an edit")
        self.summary.setText(" · ".join(parts))
        self.summary.setVisible(bool(parts) and not self._expanded)
        if self._expanded:
            self._fill_form()
        self._unfolded.setVisible(self._expanded)
        self.more.setText("Options ▾" if self._expanded else "Options ▸")

    def _fill_form(self) -> None:
        world = self._document.world
        if (needs := (self.list.currentData(), self._options, world.actions, type(world))) != self._built_for:
            self._built_for = needs
            self._build_form()
        self.form.set_values(self._values)

    def _build_form(self) -> None:
        world = self._document.world
        self.form = self.form.replaced_by(OptionForm(self._options.values()))
        self.form.edited.connect(self._edit)
        if isinstance(policy := self.form.fields.get("policy"), ChoiceField):
            if not isinstance(world, World):
                policy.list.removeItem(policy.list.findData("painted"))
            often = "Mostly" if self._spec.has_gradient and not self._playback.code else "Always"
            for action in world.actions:
                policy.list.addItem(
                    f"{often} {action if action in DIRECTIONS else action_title(action, world.action_noun)}",
                    action,
                )
            policy.list.addItem("Chances…", _CHANCES)
            policy.list.addItem("From a file…", _FILE)
        chain = [self.more, *(field.control for field in self.form.fields.values()), self.continuing]
        for first, second in pairwise(chain):
            QWidget.setTabOrder(first, second)

    def _toggle(self) -> None:
        self._expanded = not self._expanded
        self._show_options()

    def _own_options(self) -> dict[str, Any]:
        return {name: value for name, value in self._values.items() if value != self._options[name].default}

    def _choose(self, name: str) -> None:
        """Switch to an algorithm, with the options that it last had, or else with the present policy."""
        if name == _NEW_CODE:
            self._refresh()
            ask_for_program(self.window(), self._document.path, self._watch)
            return
        if name == _CODE and self._code:
            self._playback.watch(self._playback.code or self._code.renewed())
            return
        self._playback.watch(None)
        own = self._remembered[self._spec.name] = self._own_options()
        takes_policy = any(option.name == "policy" for option in CATALOGUE[name].options)
        carried = {"policy": own["policy"]} if takes_policy and "policy" in own else {}
        self._document.set_run({"algorithm": name, **self._remembered.get(name, carried)})

    def _watch(self, path: Path) -> None:
        self._playback.watch(WatchedCode(path))

    def _edit(self, name: str, value: object) -> None:
        self._values[name] = value
        options = self._own_options()
        if value in (_FILE, _CHANCES):
            if value == _FILE:
                options[name], _ = QFileDialog.getOpenFileName(self, "Open a policy")
            else:
                world = self._document.world
                question = f"In every {world.state_noun}, the chances of {', '.join(world.actions)}:"
                options[name], _ = QInputDialog.getText(self, "Policy", question)
            if not options[name]:
                self._refresh()
                return
        if value:
            options.pop(self._options[name].excludes, None)
        if code := self._playback.code:
            if name == "function":  # another function has other tables
                options.pop("table", None)
            self._playback.watch(WatchedCode(code.path, options))
        else:
            self._document.set_run({"algorithm": self._spec.name, **options})
        if value == "painted" and self._workspace.view.tile not in DIRECTIONS:
            self._workspace.view.notice = "Pick an arrow in the palette, and paint the policy on the map."
