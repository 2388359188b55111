"""Objects that draw themselves in a notebook. Qt loads only when one is shown."""

from pkgutil import resolve_name
from typing import Any, ClassVar

from gridlab.errors import InputError

MimeBundle = tuple[dict[str, Any], dict[str, Any]]
"""What Jupyter shows: the data, and their metadata, by MIME type."""


class Drawable:
    """Jupyter shows its figure, or its `repr` where nothing can be drawn."""

    drawn_by: ClassVar[str]
    """The 'module:function' that makes its Figure. It is named, so that layers below `render` can draw."""

    def _caption(self) -> str:
        """Text to show below the figure."""
        return ""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> MimeBundle | None:
        try:
            with resolve_name("gridlab.render.headless:drawing_briefly")():
                figure = resolve_name(self.drawn_by)(self)
                bundle: MimeBundle = resolve_name("gridlab.render.notebook:bundle")(figure, self._caption())
        except InputError:
            return None
        return bundle
