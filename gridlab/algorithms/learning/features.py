"""The features φ(s) that a linear learner sees of a grid (Sutton & Barto, 9.5)."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError, unknown
from gridlab.mdp import DIRECTIONS, EXIT, MDP, MOVES, VOID, Floats, States, frozen

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_LAYERS = 4
Names = tuple[str, ...]
_Listed = tuple[Names, States, Floats]
"""A name for each of a cell's k features, [cell, k] the weight that it meets, and [cell, k] its value."""


class Features(NamedTuple):
    """Sparse features: each observation lists the few weights that it uses. A terminal one's are all 0."""

    weight: NDArray[np.uint32]  # [observation, k]
    x: Floats  # [observation, k]
    weights: int
    norm: float  # the largest |φ|²

    def matrix(self) -> "csr_array":
        """[observation, weight]."""
        from scipy.sparse import csr_array

        ends = np.arange(0, self.x.size + 1, self.x.shape[1])
        return csr_array((self.x.ravel(), self.weight.ravel(), ends), (len(self.x), self.weights), copy=True)

    def overlap(self, by_weight: Floats, observations: States) -> Floats:
        """[observation]: the mean of a number over its weights, each by the size of its feature."""
        x = self.x[observations]
        return np.asarray((by_weight[self.weight[observations]] * x).sum(1) / np.maximum(x.sum(1), 1))


def make_features(mdp: MDP, choice: str) -> tuple[Features | None, Names]:
    """The features of the `features` option, and their names. A table has None."""
    kind, sized, size = choice.lower().replace(" ", "").partition(":")
    if kind in ("blocks", "tiles"):
        if not re.fullmatch(r"[1-9][0-9]{0,3}", size):
            raise InputError(
                f"features {kind} needs a size from 1 to 9999, as in {kind}:3, not {choice!r:.60}"
            )
        names, weight, x = _tilings(mdp, int(size), 1 if kind == "blocks" else min(int(size), MOST_LAYERS))
    elif sized or kind not in ("table", "coordinates", "walls"):
        raise unknown("features", choice, ["table", "blocks:K", "tiles:K", "coordinates", "walls"])
    elif kind == "table":
        return None, ()
    else:
        names, weight, x = _coordinates(mdp) if kind == "coordinates" else _walls(mdp)
    # Cells that look alike take the features of the first of them.
    states = np.unique(mdp.observation, return_index=True)[1]
    cells = np.minimum(states, mdp.cells - 1)
    x = np.where((mdp.model.role[states] <= EXIT)[:, None], x[cells], 0.0)
    norm = float((x**2).sum(1).max())
    return Features(frozen(weight[cells], np.uint32), frozen(x), int(weight.max()) + 1, norm), names


def _tilings(mdp: MDP, size: int, layers: int) -> _Listed:
    """Layers of blocks. Each is shifted by other amounts down and across, so that their edges differ."""
    (rows, columns), weights, used = np.divmod(np.arange(mdp.cells), mdp.shape[1]), [], 0
    for layer in range(layers):
        down = (rows + layer * size // layers) // size
        across = (columns + (-layer % layers) * size // layers) // size
        weights.append(used + down * (across.max() + 1) + across)
        used = weights[-1].max() + 1
    names = ("its block",) if layers == 1 else tuple(f"its tile in layer {n + 1}" for n in range(layers))
    return names, np.column_stack(weights), np.ones((mdp.cells, layers))


def _coordinates(mdp: MDP) -> _Listed:
    rows, columns = np.divmod(np.arange(mdp.cells), mdp.shape[1])
    return _dense(mdp, row=rows / max(mdp.shape[0] - 1, 1), column=columns / max(mdp.shape[1] - 1, 1))


def _walls(mdp: MDP) -> _Listed:
    """A side is blocked by a wall or the edge, but not by a cliff."""
    if mdp.names or not set(mdp.actions) <= set(DIRECTIONS):
        raise InputError("features walls needs a painted world, whose actions are directions")
    void = np.pad((mdp.model.role[: mdp.cells] == VOID).reshape(mdp.shape), 1, constant_values=True)
    sides = np.column_stack(
        [np.roll(void, (-down, -across), (0, 1))[1:-1, 1:-1].ravel() for down, across in MOVES]
    )
    if mdp.falls is not None:
        sides &= ~mdp.falls[mdp.model.table[: mdp.cells]]
    return _dense(mdp, **{f"{name} is blocked": side for name, side in zip(DIRECTIONS, sides.T, strict=True)})


def _dense(mdp: MDP, **features: Floats) -> _Listed:
    """Features that every cell has, after a constant 1."""
    x = np.column_stack([np.ones(mdp.cells), *features.values()])
    return ("constant", *features), np.broadcast_to(np.arange(x.shape[1]), x.shape), x
