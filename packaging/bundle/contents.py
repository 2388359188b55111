"""What goes into the bundle, and what is left out."""

import re
import sys
from pathlib import Path

import gridlab

Entry = tuple[str, str, str]
"""PyInstaller's (place in the bundle, source, kind)."""

PACKAGE = Path(gridlab.__file__).parent
ICON = PACKAGE / "resources" / "icons" / "gridlab.svg"

MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path.stem != "__main__"
}
"""All of them, because commands and algorithms are imported by name."""
KEPT_AS_SOURCE = [name for name in MODULES if not re.match(r"gridlab\.(gui|render|cli)\b", name)]
"""A compiled kernel is kept under a name that comes from its sources, and students may want to read them."""
WITH_DATA = ("gridlab", "latex2mathml", "ziamath")
"""The packages that read files of their own, such as the formulas' font and the table of TeX's symbols."""
WITH_METADATA = ("gridlab", "latex2mathml")
"""Those that look up their own version."""

_WORLD_TYPE = "org.gridlab.world"
MAC_FILE_TYPE = {
    "CFBundleDocumentTypes": [
        {"CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner", "LSItemContentTypes": [_WORLD_TYPE]}
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _WORLD_TYPE,
            "UTTypeDescription": "gridlab world",
            "UTTypeConformsTo": ["public.plain-text"],
            "UTTypeTagSpecification": {"public.filename-extension": ["gridlab"]},
        }
    ],
}
"""The entries of Info.plist by which macOS opens .gridlab files with the app."""

FOR_PROGRAMS = [
    *("argparse", "bisect", "cloudpickle", "copy", "csv", "dataclasses", "decimal", "enum", "fractions"),
    *("heapq", "pprint", "statistics", "timeit", "tqdm.auto", "tqdm.notebook", "unittest"),
    *("numpy.linalg", "numpy.random", "numpy.testing", "numpy.typing"),
    *("gymnasium.wrappers", "gymnasium.envs.toy_text"),
]
"""What users' programs often import, whether or not gridlab does."""

UNUSED_MODULES = [
    *("tkinter", "setuptools", "pkg_resources", "pydoc_data", "readline", "sqlite3", "ssl", "_hashlib"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtUiTools", "numba.cuda", "numba.tests"),
    *("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageQt"),
    *("scipy.stats", "scipy.signal", "scipy.integrate", "scipy.io", "scipy.cluster", "scipy.odr"),
]
_UNUSED_FILES = re.compile(
    r"/translations/|pyqtgraph/(colors|icons/peegee)/|numba/np/ufunc/(omp|tbb)pool"
    r"|/plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations|wayland-graphics)"
    r"|/plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|direct2d)|qgtk3|virtualkeyboard"
    r"|/plugins/imageformats/(lib)?q(icns|pdf|tga|tiff|wbmp|webp)|opengl32sw"
)
_FROM_THE_SYSTEM = re.compile(
    r"lib(stdc\+\+|gcc_s|fontconfig|freetype|X11|X11-xcb|expat|png16|brotli\w+)\.so"
)
"""Every Linux desktop has these, and older copies would clash with its drivers and its font settings."""


def trimmed(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Without the unused plug-ins and, on Linux, the libraries that only those needed."""
    binaries, datas = (
        [each for each in entries if not _UNUSED_FILES.search(Path(each[0]).as_posix())]
        for entries in (binaries, datas)
    )
    if sys.platform == "linux":
        binaries = _needed([each for each in binaries if not _FROM_THE_SYSTEM.match(each[0])])
        kept = {place for place, _, _ in (*binaries, *datas)}
        datas = [each for each in datas if each[2] != "SYMLINK" or each[1] in kept]
    return binaries, datas


def _needed(binaries: list[Entry]) -> list[Entry]:
    from PyInstaller.depend.bindepend import get_imports

    loaded_by_name = re.compile(r"/plugins/|libpython|libllvmlite")
    roots = [each for each in binaries if each[2] != "BINARY" or loaded_by_name.search(each[0])]
    linked = {Path(name).name for _, source, _ in roots for name, _ in get_imports(source)}
    return [each for each in binaries if each in roots or Path(each[0]).name in linked]


def draw_icon(path: Path) -> None:
    """As a PNG, from which PyInstaller makes each system's own kind."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(1024, 1024))
    if not reader.read().save(str(path)):
        sys.exit(f"Could not draw {ICON}: {reader.errorString()}")
