"""Whether a window can open here. Qt aborts where it can't, so this asks first."""

import ctypes
import os
import sys
from pathlib import Path

from gridlab.errors import InputError
from gridlab.render.headless import missing_library

_WITHOUT = "`gridlab solve` and `gridlab run` work without one"


def check_display() -> None:
    """Raise InputError if no window can open, saying what is missing and how to get it."""
    if sys.platform != "linux":
        return
    asked = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland;xcb" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    problems = []
    for platform in filter(None, asked.split(";")):  # Qt tries each in turn
        try:
            _check_platform(platform.partition(":")[0].lower())
        except InputError as error:
            problems.append(error)
        else:
            return
    if problems:
        raise problems[-1]


def _check_platform(name: str) -> None:
    from PySide6.QtCore import QCoreApplication

    if name == "xcb" and not os.environ.get("DISPLAY"):
        raise InputError(f"there is no display to open a window on: use a desktop, or ssh -X. {_WITHOUT}")
    folders = [Path(folder, "platforms") for folder in QCoreApplication.libraryPaths()]
    plugins = [plugin for folder in folders for plugin in sorted(folder.glob(f"libq{name}*.so"))]
    if not plugins:
        raise InputError(
            f"Qt has no platform {name!r}: unset QT_QPA_PLATFORM, or reinstall PySide6-Essentials"
        )
    try:
        plugin = ctypes.CDLL(str(plugins[0]))
    except OSError as error:
        raise missing_library(error) from None
    if name == "xcb" and not _x_server_answers(plugin):
        raise InputError(f"the display {os.environ['DISPLAY']} does not answer: check DISPLAY. {_WITHOUT}")
    if name.startswith("wayland") and not _wayland_socket().exists():
        raise InputError(f"there is no Wayland display at {_wayland_socket()}. {_WITHOUT}")


def _x_server_answers(xcb: ctypes.CDLL) -> bool:
    """Whether X answers. The connection stays open, as a server may reset when its last client leaves."""
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def _wayland_socket() -> Path:
    return Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", "wayland-0"))
