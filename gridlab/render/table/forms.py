"""Which picture suits a table. No Qt."""

from gridlab.render.grid.scene import Scene, TableForm
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.table import TableWorld

MOST_DRAWN = 40
"""The most states in a diagram."""
_MOST_DOTS, _MOST_ROWS = 130, 2000
_MOST_CHARTED = 1024
_FEW_AMOUNTS = 6
"""With more numbered actions than this, they are amounts, as stakes are, and not just labels."""


def forms_of(world: TableWorld) -> list[TableForm]:
    """The pictures that a table can have, its usual one first."""
    states = len(world.states)
    numbers = world.state_numbers if states <= _MOST_CHARTED else None
    small = states <= MOST_DRAWN and len(world.rows) <= _MOST_ROWS and len(world.choices) <= _MOST_DOTS
    forms: list[TableForm] = ["diagram", "list"] if small else ["list"]
    if numbers and any(numbers) and world.rows and min(each or 0 for each in numbers) >= 0:
        usual = len(world.actions) == 1 or (has_amounts(world) and len(world.actions) > _FEW_AMOUNTS)
        forms.insert(len(forms) - usual, "charts")
    return forms


def form_of(scene: Scene) -> TableForm:
    assert isinstance(scene.world, TableWorld)
    forms = forms_of(scene.world)
    return scene.table_form if scene.table_form and scene.table_form in forms else forms[0]


def laid_out(world: BaseWorld) -> BaseWorld:
    """The world, once any diagram's layout is cached. The first loads libraries, so call it in a job."""
    if isinstance(world, TableWorld) and "diagram" in forms_of(world):
        from gridlab.render.table.diagram.places import places_in

        places_in(world)
    return world


def has_amounts(world: TableWorld) -> bool:
    return all(action.removeprefix("-").isdecimal() for action in world.actions)
