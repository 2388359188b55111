# PyInstaller's recipe for Linux, macOS and Windows. packaging/build_bundle.py runs it.

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

sys.path.insert(0, SPECPATH)

import contents
import notices

HERE, WORK = Path(SPECPATH), Path(workpath)
MAC, WINDOWS = sys.platform == "darwin", sys.platform == "win32"

analysis = Analysis(
    [str(HERE / "entry.py")],
    hiddenimports=[*contents.MODULES, *contents.FOR_PROGRAMS, "numba._devicearray", "scipy.ndimage", "scipy.optimize", "ziamath.fonts"],
    excludes=contents.UNUSED_MODULES,
    datas=[
        *(each for name in contents.WITH_DATA for each in collect_data_files(name)),
        *(each for name in contents.WITH_METADATA for each in copy_metadata(name)),
    ],
    module_collection_mode=dict.fromkeys(contents.KEPT_AS_SOURCE, "py"),
)
analysis.binaries, analysis.datas = contents.trimmed(analysis.binaries, analysis.datas)

icon, licences = WORK / "gridlab.png", WORK / "THIRD-PARTY-NOTICES.txt"
contents.draw_icon(icon)
sources = [source for _, source, _ in (*analysis.pure, *analysis.binaries, *analysis.datas)]
licences.write_text(notices.notices_for(sources), "utf-8")
archive = PYZ(analysis.pure)


def executable(name, console):
    picture = str(icon) if MAC or WINDOWS else None
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=picture)


# A Windows program has either a console or none, so the commands get an executable of their own.
executables = [executable("gridlab", not (MAC or WINDOWS))]
if WINDOWS:
    executables.append(executable("gridlab-cli", True))
in_app = [(licences.name, str(licences), "DATA")] * MAC
folder = COLLECT(*executables, analysis.binaries, analysis.datas, in_app, name="gridlab")

if MAC:
    BUNDLE(
        folder,
        name="gridlab.app",
        icon=str(icon),
        bundle_identifier="org.gridlab.gridlab",
        version=version("gridlab"),
        info_plist=contents.MAC_FILE_TYPE,
    )
else:
    shutil.copy(licences, folder.name)
if sys.platform == "linux":
    shutil.copy(HERE / "add-to-desktop.sh", folder.name)
    shutil.copytree(HERE / "linux", Path(folder.name, "desktop"))
    shutil.copy(contents.ICON, Path(folder.name, "desktop"))
