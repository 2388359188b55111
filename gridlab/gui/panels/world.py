"""The World panel: a world's size or its parameters, and the rules that have no slider."""

from gridlab.errors import InputError
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.rules import other_rules
from gridlab.gui.widgets.basics import Section
from gridlab.gui.widgets.form import OptionForm
from gridlab.options import Option
from gridlab.render.wording import sentence
from gridlab.worlds import edits
from gridlab.worlds.rows import MAX_CELLS
from gridlab.worlds.world import World

SIZE = (
    Option("rows", "Rows", "integer", 6, "The height of the world.", 1, MAX_CELLS),
    Option("columns", "Columns", "integer", 8, "The width of the world.", 1, MAX_CELLS),
)
_FIELD_WIDTH = 128


class WorldPanel(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("World")
        self._document, self._view = workspace.document, workspace.view
        self._options: list[Option] = []
        self.form = OptionForm(())
        self.body.addWidget(self.form)
        self._document.changed.connect(self._refresh)
        self._document.opened.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        world = self._document.world
        options = [*(SIZE if isinstance(world, World) else world.parameter_options), *other_rules(world)]
        if options != self._options:
            self._options = options
            self.form = self.form.replaced_by(OptionForm(options, _FIELD_WIDTH))
            self.form.edited.connect(self._set)
        rows, columns = world.shape
        self.form.set_values({"rows": rows, "columns": columns, **world.parameters, **vars(world.rules)})

    def _set(self, name: str, value: object) -> None:
        world, option = self._document.world, self.form.fields[name].option
        try:
            if option in world.rule_options:
                self._document.edit(world.with_rules(**{name: value}), f"Change {option.label}")
            elif option in world.parameter_options:
                self._document.edit(world.with_parameters(**{name: value}), f"Change {option.label}")
            elif option in SIZE and isinstance(world, World):
                size, (rows, columns) = self.form.values, world.shape
                resized = edits.resized(world, bottom=size["rows"] - rows, right=size["columns"] - columns)
                self._document.edit(resized, "Resize")
        except InputError as error:
            self._view.mention(sentence(error))
            self._refresh()
