"""Which marks each visible cell has: the fields of its CellLook, as [row, column] arrays."""

import math
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.mdp import DIRECTIONS, Bools, Floats
from gridlab.render.grid.cells import LEVELS, TURN
from gridlab.render.grid.geometry import NUMBERED
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.worlds.world import World

Fields = dict[str, NDArray[Any]]


class CellLooks(NamedTuple):
    fields: Fields
    even: Bools | None = None
    """[acting state]: whether its arrows are left out because all of its moves are equally likely."""


def cell_looks(visible: VisibleCells) -> CellLooks:
    scene, frame, world = visible.scene, visible.frame, visible.world
    valued = visible.acting | visible.exits if visible.numbered else visible.acting
    fields: Fields = {"tile": visible.cells, "on_dark": visible.dark, "valued": valued}
    if visible.numbered:
        fields |= {"terminal": visible.terminal, "tagged": visible.tagged}
    if visible.agent:
        fields |= {"occupied": visible.occupied, "tagged": visible.tagged}
    if visible.marked is not None:
        fields["marked"] = visible.marked
    if visible.quartered:
        fields["quartered"] = visible.acting
    if frame and (traces := frame.algorithm.eligibility(visible.states)) is not None:
        fields["eligibility"] = visible.spread_out(_levels(visible, traces))
    painted = (visible.is_own and scene.painted_arrows) or (visible.view == "layout" and scene.show_arrows)
    if painted and isinstance(world, World):
        if world.arrows is not None:
            arrows = world.arrows[visible.grid.visible]
            for index, name in enumerate(DIRECTIONS):
                fields[name] = np.where((arrows == index) & ~visible.solid, LEVELS, 0)
    elif frame and scene.show_arrows and len(visible.states):
        policy, even = _policy_looks(visible)
        return CellLooks(fields | {name: visible.spread_out(each) for name, each in policy.items()}, even)
    return CellLooks(fields)


def _policy_looks(visible: VisibleCells) -> CellLooks:
    """The policy's marks, by acting state."""
    frame, states = visible.frame, visible.states
    assert frame
    optimal = frame.optimum.best(states) if visible.view == "error" and frame.optimum else None
    if not visible.moves:
        if visible.view == "amounts" and visible.scene.show_legend:
            return CellLooks({"changed": frame.algorithm.changed(states)})
        if optimal is None:
            return CellLooks({})
        return CellLooks({"marked": np.asarray((~optimal & (visible.chances > 0)).any(axis=1))})
    fields: Fields = {"changed": frame.algorithm.changed(states)}
    if (headings := frame.algorithm.headings(states)) is not None:
        grain = 1 if visible.grid.size >= NUMBERED else 6
        steps = np.rint(np.nan_to_num(headings) * TURN / math.tau / grain) * grain
        fields["heading"] = (steps[:, 0] % TURN).astype(np.int64)
        fields["spread"] = steps[:, 1].clip(1, TURN // 2).astype(np.int64)
        return CellLooks(fields)
    least, most = (reduce(extreme, visible.chances.T) for extreme in (np.minimum, np.maximum))
    shares = visible.by_direction(visible.chances, 0.0) / np.maximum(most, 1e-300)[:, None]
    levels = _levels(visible, np.sqrt(shares, out=shares))
    even = (least == most) & ~fields["changed"]
    if optimal is not None:
        fields["wrong"] = (visible.by_direction(~optimal, False) & (levels > 0)) @ (1 << np.arange(4))
        even &= fields["wrong"] == 0
    # The ties of a final answer are worth seeing, and without a legend nothing would explain a bare cell.
    is_answer = frame.ending is not None and frame.ending.final and not even.all()
    is_answer = is_answer and (frame.spec.tape is None or frame.spec.tape.assessment.right is True)
    if is_answer or not visible.scene.show_legend or len(frame.mdp.actions) == 1:
        return CellLooks(fields | dict(zip(DIRECTIONS, levels.T, strict=True)))
    return CellLooks(fields | dict(zip(DIRECTIONS, levels.T * ~even, strict=True)), even)


def _levels(visible: VisibleCells, shares: Floats) -> NDArray[np.int64]:
    """Shares as levels. Small cells get fewer: nobody could tell more apart, and each costs a drawing."""
    steps = LEVELS if visible.grid.size >= NUMBERED else 2
    return np.asarray(np.rint(np.fmin(np.fmax(shares, 0), 1) * steps) * (LEVELS / steps), np.int64)
