"""gridlab in a real Jupyter kernel."""

import os
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

import gridlab

nbformat = pytest.importorskip("nbformat", reason="Wine 8 lacks a DLL that rpds needs", exc_type=ImportError)
NotebookClient = pytest.importorskip("nbclient").NotebookClient
TOUR = Path(__file__).parents[2] / "docs" / "tour.ipynb"
SHOW = """
%gui qt
from PySide6.QtWidgets import QApplication
gridlab.show(lake)
print([each.isVisible() for each in QApplication.topLevelWidgets() if each.inherits("QMainWindow")])
"""


def run_python(script, folder, **variables):
    command, environment = [sys.executable, "-c", script], os.environ | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))


def test_the_tour_draws_each_result_and_then_a_window_opens_beside_it(tmp_path):
    notebook = nbformat.read(TOUR, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(SHOW))  # last: under Qt, ipykernel 7 drops replies
    folder = {"metadata": {"path": tmp_path}}
    NotebookClient(notebook, timeout=100, resources=folder, shutdown_kernel="immediate").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.data for output in outputs if "data" in output]
    assert len(shown) == 5
    for data in shown:
        assert len(Image.open(BytesIO(b64decode(data["image/png"]))).getcolors(10**6)) > 100
    assert "0.542026" in shown[1]["text/html"]  # the optimum of FrozenLake at γ = 0.99
    assert "Line 10: V[s] = max(q)" in shown[3]["text/html"] and "is wrong" in shown[3]["text/plain"]
    assert notebook.cells[-1].outputs[0].text == "[True]\n"


def test_drawing_leaves_qt_free_to_open_a_window(tmp_path):
    script = """
import gridlab
from PySide6.QtCore import QCoreApplication
lake = gridlab.load("frozenlake-4x4")
first = lake._repr_mimebundle_()
print(QCoreApplication.instance(), first is not None and first == lake._repr_mimebundle_())
"""
    assert run_python(script, tmp_path) == "None True\n"


@pytest.mark.parametrize("failure", ["os.abort()", "raise ImportError('libEGL.so.1')"])
def test_where_qt_fails_the_text_is_shown(failure, tmp_path):
    (fake := tmp_path / "PySide6").mkdir()
    (fake / "__init__.py").touch()
    application = "class QGuiApplication:\n    instance = staticmethod(lambda: None)\n    def __init__(*_): "
    (fake / "QtGui.py").write_text(f"import os\n{application if 'abort' in failure else ''}{failure}\n")
    script = "import gridlab; print(gridlab.load('frozenlake-4x4')._repr_mimebundle_())"
    assert run_python(script, tmp_path, PYTHONPATH=str(tmp_path)) == "None\n"


def test_a_title_stays_text(qapp):
    result = gridlab.solve(replace(gridlab.load("small-gridworld"), title='"><script>'))
    assert "<script>" not in result._repr_mimebundle_()[0]["text/html"]
