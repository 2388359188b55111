"""The Workspace is all that panels watch: the document, view state, playback, comparisons and experiment."""

from pathlib import Path

from gridlab.errors import InputError
from gridlab.gui.model.comparisons import Comparisons
from gridlab.gui.model.document import Document
from gridlab.gui.model.experiments import Experiments
from gridlab.gui.model.playback import Playback
from gridlab.gui.model.rule_breaks import RuleBreaks
from gridlab.gui.model.view_state import ViewState
from gridlab.render.wording import sentence
from gridlab.worlds import edits
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

_OF_THE_RUN = ("beside", "agent", "predicting")
"""Fields of the view state that mean nothing without the run in sight."""


class Workspace:
    def __init__(self, world: BaseWorld, path: Path | None = None) -> None:
        self.document = Document(world, path)
        self.view = ViewState()
        self.problem = _problem(world)
        """Why the world can't be run, as happens in the middle of painting; or empty."""
        self._shape = world.shape
        self.document.opened.connect(self._start_afresh)
        self.document.changed.connect(self._follow_edit)
        self.playback = Playback(self.document)
        self.playback.job_failed.connect(lambda why: setattr(self.view, "notice", sentence(why)))
        self.comparisons = Comparisons(self.document, self.view, self.playback)
        self.experiments = Experiments(self.document, self.playback)
        self.rule_breaks = RuleBreaks(self.document, self.playback)
        self.playback.stepped.connect(self.show_run)
        self.comparisons.sampled.connect(self.show_run)
        self.view.changed.connect(self._follow_view)

    def open_new(self, world: BaseWorld, *, unsaved: bool = False) -> None:
        """Open a world that has just been made, ready to be edited."""
        self.document.open(world, unsaved=unsaved)
        self.view.view = "layout"
        if isinstance(world, World):
            self.hold("#")

    def show_run(self) -> None:
        """Turn from the world's layout and settings to the run's values and arithmetic."""
        self.view.show_settings = False
        if self.view.view == "layout":
            self.view.view = "values"

    def hold(self, paint: str) -> None:
        """Take up a tile or an arrow, and the brush unless another painting tool is in hand."""
        self.view.tile = paint
        if not self.view.paint:
            self.view.tool = "brush"

    def _follow_view(self, name: str) -> None:
        if name == "view" and self.view.view == "layout" and self.playback.playing:
            self.playback.pause()  # it would go on unseen
        elif name in _OF_THE_RUN and getattr(self.view, name):
            self.show_run()

    def _start_afresh(self) -> None:
        self.problem = _problem(self.document.world)
        self._shape = self.document.world.shape
        self.view.forget_places()
        self.view.tool, self.view.tile, self.view.notice = "inspect", "#", ""
        self.view.greedy_arrows, self.view.table_form = True, None
        self.show_run()

    def _follow_edit(self) -> None:
        self.problem = _problem(self.document.world)
        if self._shape != self.document.world.shape:
            self._shape = self.document.world.shape
            self.view.forget_places()
        world = self.document.world
        paints = edits.paints(world) if isinstance(world, World) else {"#"}
        if self.view.tile not in paints:
            self.view.tile = "#"
        if self.view.targeting not in paints:
            self.view.targeting = None


def _problem(world: BaseWorld) -> str:
    try:
        world.check()
    except InputError as error:
        return str(error)
    return ""
