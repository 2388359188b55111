"""What the running side gives the window: the side panel, the transport bar, the plots and the Run menu."""

from functools import cached_property

from PySide6.QtWidgets import QMainWindow

from gridlab.gui.dialogs.base import sentence
from gridlab.gui.running.algorithm_panel import AlgorithmPanel
from gridlab.gui.running.compare_dialog import CompareDialog
from gridlab.gui.running.following import Following
from gridlab.gui.running.gradient_dialog import GradientDialog
from gridlab.gui.running.inspector import Inspector
from gridlab.gui.running.plots import Plots
from gridlab.gui.running.run_menu import run_rows
from gridlab.gui.running.studies import Studies
from gridlab.gui.running.transport import Transport
from gridlab.gui.running.walker import Walker
from gridlab.gui.widgets.basics import scrolling, stacked
from gridlab.gui.workspace import Workspace


class RunningParts:
    def __init__(self, workspace: Workspace, window: QMainWindow) -> None:
        self.workspace, self.window = workspace, window
        self.studies = Studies(workspace)
        self.walker = Walker(workspace, window)
        self.algorithm = AlgorithmPanel(workspace)
        self.inspector = Inspector(workspace)
        self.following = Following(workspace, self.studies, self.walker)
        self.side = scrolling(stacked(self.algorithm, self.inspector, self.following, stretch=self.inspector))
        self.side.setMinimumWidth(330)
        self.side.installEventFilter(self.algorithm)
        self.transport = Transport(workspace)
        self.plots = Plots(workspace, self.studies)
        self.actions = run_rows(self)
        workspace.playback.job_failed.connect(lambda why: setattr(workspace.view, "notice", sentence(why)))

    @cached_property
    def comparison(self) -> CompareDialog:
        return CompareDialog(self.workspace, self.studies, self.window)

    @cached_property
    def gradients(self) -> GradientDialog:
        return GradientDialog(self.workspace, self.window)
