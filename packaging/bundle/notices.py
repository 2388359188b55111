"""The licences of whatever a bundle holds."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

_LICENCES = Path(__file__).with_name("licences")
_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.pyc?$)", re.I)
_SYSTEM_LIBRARY = re.compile(r"(/usr)?/lib(64)?/([^/]+/)?lib[^/]+\.so[^/]*")
_QT = """\
Qt and Qt for Python (PySide6, Shiboken6) are copyright The Qt Company Ltd. and other contributors, and are
used unchanged under the GNU Lesser General Public License, version 3, which follows. They are separate
shared libraries in this bundle, and you may replace them. Their source is at https://download.qt.io, and
the notices of the code that Qt includes, such as ICU, are at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""
_COLORBREWER = """\
gridlab's colour maps include color specifications and designs developed by Cynthia Brewer
(https://colorbrewer2.org), under the Apache License, version 2.0.
"""
_STIX = """\
Formulas are set in STIX Two Math, which comes with ziamath. Copyright 2001-2020 The STIX Fonts Project
Authors (https://github.com/stipub/stixfonts), under the SIL Open Font License, version 1.1, which follows.
"""
_UNIMATH = """\
latex2mathml's table of symbols is copyright 2011 Günter Milde, under the LaTeX Project Public License,
version 1.3 or later (http://www.latex-project.org/lppl.txt).
"""


def notices_for(sources: Iterable[str]) -> str:
    files = {Path(source).resolve() for source in sources if source}
    sections = [
        (f"Python {platform.python_version()}", _python_licence()),
        ("Qt", _QT + _texts([_LICENCES / "LGPL-3.0.txt", _LICENCES / "GPL-3.0.txt"])),
        ("ColorBrewer", _COLORBREWER),
        ("STIX Two Math", _STIX + _texts([_LICENCES / "OFL-1.1.txt"])),
        ("unimathsymbols.txt", _UNIMATH),
        *sorted(_packages(files), key=lambda section: section[0].lower()),
        *_system_libraries(files),
    ]
    contents = "".join(f"\n  {title}" for title, _ in sections)
    parts = [f"{'=' * 100}\n{title}\n{'=' * 100}\n\n{text.strip()}\n" for title, text in sections]
    return "\n".join([f"This bundle of gridlab includes the following work of others.\n{contents}\n", *parts])


def _texts(paths: Iterable[Path]) -> str:
    return "".join(f"\n{path.read_text('utf-8', 'replace')}" for path in paths if path.is_file())


def _python_licence() -> str:
    places = Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")
    return _texts(places) or "See https://docs.python.org/3/license.html."


def _packages(files: set[Path]) -> Iterator[tuple[str, str]]:
    for package in distributions():
        own = [Path(str(each.locate())).resolve() for each in package.files or ()]
        if package.name != "gridlab" and not files.isdisjoint(own):
            named = (
                package.metadata.get("License-Expression") or package.metadata.get("License") or "as below"
            )
            texts = _texts(path for path in own if _LICENCE_FILE.match(path.name))
            yield f"{package.name} {package.version}", f"Licence: {named.splitlines()[0]}\n{texts}"


def _system_libraries(files: set[Path]) -> Iterator[tuple[str, str]]:
    """Debian and Ubuntu say which package a library came from. Elsewhere they are only named."""
    libraries = sorted(path.name for path in files if _SYSTEM_LIBRARY.fullmatch(path.as_posix()))
    if libraries and shutil.which("dpkg-query"):
        query = ["dpkg-query", "--search", *(f"*/{name}" for name in libraries)]
        lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
        for package in sorted({line.partition(":")[0] for line in lines}):
            yield package, _texts([Path("/usr/share/doc", package, "copyright")])
    elif libraries:
        yield "System libraries", "\n".join(["Each under the licence of its own package:", *libraries])
