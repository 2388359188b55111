"""Where a learner's greedy policy leads from the start, if nothing slips. No Qt."""

from weakref import WeakKeyDictionary

import numpy as np

from gridlab.mdp import ACTING, DIRECTIONS
from gridlab.runs.frame import Frame
from gridlab.worlds.world import World

_MOST_CELLS = 10_000
_MOST_STARTS = 4
Route = tuple[int, ...]
_found: WeakKeyDictionary[Frame, list[Route]] = WeakKeyDictionary()


def greedy_routes(frame: Frame) -> list[Route]:
    """The states on the route from each start. It ends where all actions tie, or where it meets itself."""
    mdp, world = frame.mdp, frame.world
    if not (frame.spec.epsilon_greedy and isinstance(world, World)):
        return []
    if mdp.cells > _MOST_CELLS or len(mdp.starts) > _MOST_STARTS:
        return []
    if frame not in _found:
        following = _following(frame, world)
        _found[frame] = [route for start in mdp.starts.tolist() if len(route := _route(following, start)) > 1]
    return _found[frame]


def _following(frame: Frame, world: World) -> list[int]:
    """[cell]: the cell that its first best action leads to, or itself if it has none."""
    mdp, cells = frame.mdp, np.arange(frame.mdp.cells)
    best = frame.best(cells)
    aimed = np.array([DIRECTIONS.index(action) for action in mdp.actions])[best.argmax(1)]
    turned = np.array([2 if tile.reversed else 0 for tile in world.tiles])[world.cells.ravel()]
    chooses = (mdp.model.role[cells] == ACTING) & (~best.all(1) | (len(mdp.actions) == 1))
    following: list[int] = np.where(chooses, mdp.model.successor[cells, (aimed + turned) % 4], cells).tolist()
    return following


def _route(following: list[int], state: int) -> Route:
    passed: dict[int, None] = {}
    while state not in passed:
        passed[state], state = None, following[state]
    return tuple(passed)
