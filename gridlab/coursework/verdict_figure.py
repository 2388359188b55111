"""A verdict's figure in a notebook."""

import numpy as np

from gridlab.coursework.checking.verdict import Verdict
from gridlab.render.export.figure import Figure
from gridlab.render.export.world_figure import world_figure
from gridlab.render.grid.scene import Scene


def draw_verdict(verdict: Verdict) -> Figure:
    """The world, with the wrong cells marked."""
    marked = frozenset(np.flatnonzero(verdict.wrong).tolist())
    scene = Scene(verdict.world, view="layout", marked=marked, show_legend=False)
    return world_figure(scene).headed(verdict.world.title)
