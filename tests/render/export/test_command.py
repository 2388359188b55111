"""gridlab export, with its files read back by other libraries."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

import gridlab
from gridlab.cli.main import main

SVG = "{http://www.w3.org/2000/svg}"
MANUAL = Path(__file__).parents[3] / "docs" / "export.md"


@pytest.fixture
def export(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def export(line):
        words = shlex.split(line)
        assert main(["export", *words]) == 0
        return Path(words[words.index("-o") + 1])

    return export


def texts(path):
    return [each.text for each in ElementTree.parse(path).iter(f"{SVG}text")]


def numbers(path):
    words = [text.replace("−", "-") for text in texts(path)]
    return [float(word) for word in words if re.fullmatch(r"-?\d+\.\d+", word)]


@pytest.mark.parametrize("line", re.findall(r"^gridlab export (.*)", MANUAL.read_text("utf-8"), re.M))
def test_the_manuals_commands_work(export, line):
    assert 100 < export(line).stat().st_size < 1_000_000


def test_a_figure_shows_the_optimum_as_text_and_shapes(export):
    path = export("portals-5x5 --no-rulers -o a.svg")
    assert {24.4, 22.0, 19.8, 17.8, 16.0, 14.4, 13.0, 11.7} <= set(numbers(path))  # the book's Figure 3.5
    assert not list(ElementTree.parse(path).iter(f"{SVG}image"))


def test_a_pdf_has_fonts_and_no_images(export):
    data = export("frozenlake-4x4 -o a.pdf").read_bytes()
    assert data.startswith(b"%PDF") and b"/ToUnicode" in data and b"/Subtype /Image" not in data


@pytest.mark.parametrize("extra", ["--title ''", "--view q", "--plot trace", "--strip 1,end"])
def test_figures_are_light_and_cropped_to_a_thin_margin(export, extra):
    inked = np.asarray(Image.open(export(f"frozenlake-4x4 {extra} --scale 1 -o a.png"))).min(axis=2) < 255
    for along in (inked.any(axis=0), inked.any(axis=1)):
        assert 2 <= along.argmax() <= 16 and 2 <= along[::-1].argmax() <= 16


def test_scale_and_theme(export):
    small, large = (Image.open(export(f"dyna-maze --theme dark --scale {n} -o {n}.png")) for n in (1, 3))
    assert large.size == (3 * small.width, 3 * small.height)
    assert max(small.getpixel((0, 0))) < 40


def test_a_users_words_stay_text(export, tmp_path):
    (tmp_path / "w.gridlab").write_text(
        'title = "</title><b>&\\u0001</g>"\nmap = "SAG"\n[tiles.A]\nalias = "<i>\\u0002"\n'
    )
    path = export("w.gridlab -o a.svg")
    assert "</title><b>&</g>" in "".join(filter(None, texts(path)))
    assert not {each.tag for each in ElementTree.parse(path).iter()} & {f"{SVG}b", f"{SVG}i"}


def test_the_strip_is_figure_4_1(export):
    path = export("small-gridworld --strip 2,3,10,end -o a.svg")
    assert [text for text in texts(path) if text.startswith("k")] == ["k = 2", "k = 3", "k = 10", "k = ∞"]
    book = [[1.7, 2.0], [2.4, 2.9, 3.0], [6.1, 7.7, 8.4, 9.0], [14, 18, 20, 22]]
    for grid, printed in zip(np.reshape(numbers(path), (4, 14)), book, strict=True):
        assert abs(grid[:, None] + printed).min(axis=1).max() < 0.051
    assert "Greedy" in texts(path) and texts(path).count("0") == 8 and "−1" not in texts(path)


def test_the_strip_is_figure_4_2(export):
    words = texts(export("jacks-car-rental --strip 1,3,4 --unit phase -o a.svg"))
    assert [text for text in words if text.startswith("π")] == ["π₀", "π₁", "π₂"]
    assert words.count("evaluated") == 2 and words.count("just improved") == 1
    assert words.count("cars at the first site") == words.count("cars at the second site") == 6


def test_the_layout_is_a_worksheet_with_a_key_and_rules_and_no_answers(export):
    path = export("russell-norvig-4x3 --view layout -o a.svg")
    assert {"Hole: pays −1, ends the episode", "γ = 1.", "Any other step pays −0.04."} <= set(texts(path))
    assert not numbers(path)
    assert "γ = 1." not in texts(export("russell-norvig-4x3 --view layout --no-legend -o b.svg"))
    assert "Wind 2: blows 2 ↑" in texts(export("windy-gridworld --view layout -o c.svg"))


def test_a_strip_says_what_it_really_shows(export):
    Path("w.gridlab").write_text('map = "S.G"')
    ended = texts(export("w.gridlab --algorithm value-iteration --strip 50 -o a.svg"))
    assert "k = 50" not in ended and "converged" in ended
    learned = texts(export("w.gridlab --algorithm sarsa --episodes 20 --strip 5,1,end -o b.svg"))
    assert [text for text in learned if "episode" in text] == ["5 episodes", "1 episode", "20 episodes"]


@pytest.mark.parametrize(
    ("plot", "words"),
    [
        ("return", "Return, smoothed"),
        ("objective", "Exact start value"),
        ("episodes", "Cumulative reward"),
        ("curve", "best −11.657 at 0.586"),
        ("gradients", "REINFORCE with a baseline"),
    ],
)
def test_a_learners_plots(export, plot, words):
    assert words in texts(
        export(f"short-corridor --algorithm reinforce --episodes 30 --plot {plot} -o a.svg")
    )


def test_a_large_world_keeps_every_cell_in_a_small_file(export):
    gridlab.World.from_map(["S" + "." * 199, *["." * 200] * 198, "." * 199 + "G"]).save("w.gridlab")
    path = export("w.gridlab -o a.svg")
    (image,) = ElementTree.parse(path).iter(f"{SVG}image")
    assert path.stat().st_size < 200_000 and float(image.get("width")) % 200 == 0 and "100" in texts(path)


@pytest.mark.parametrize(
    ("options", "count"), [("value-iteration --sweeps 5", 6), ("td --episodes 9000", None)]
)
def test_an_animation_has_each_sweep_of_a_short_run_and_few_of_a_long_one(export, options, count):
    animation = Image.open(export(f"frozenlake-4x4 --algorithm {options} -o a.gif"))
    durations = [frame.info["duration"] for frame in ImageSequence.Iterator(animation)]
    assert len(durations) == count if count else 40 < len(durations) < 90
    assert durations[-1] == max(durations) and sum(durations) < 20_000
    assert animation.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_tables(export):
    values = np.loadtxt(export("small-gridworld --sweeps 2 -o a.csv"), delimiter=",")
    assert values[0].tolist() == [0, -1.75, -2, -2]
    assert set(np.load(export("frozenlake-4x4 -o a.npz"))) == {"actions", "values", "q", "policy", "trace"}
    trace = np.genfromtxt(export("small-gridworld --table trace -o b.csv"), delimiter=",", names=True)
    assert trace["error"][0] == pytest.approx(22)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o a.jpg", "must be one of .png"),
        ("-o none/a.png", "there is no folder none"),
        ("--table q -o a.png", "--table is for a file that ends in .csv or .npz"),
        ("--strip 1 -o a.gif", "--strip is for"),
        ("--strip 1,x -o a.png", "not 'x'"),
        ("--strip -1 -o a.png", "not '-1'"),
        ("--strip '' -o a.png", "1 to 16 moments"),
        ("--strip 1 --plot trace -o a.png", "either"),
        ("--strip 1 --unit episode -o a.png", "unknown unit"),
        ("--unit phase -o a.png", "no --strip"),
        ("--plot return -o a.png", "has no return plot"),
        ("--view layout --strip 1 -o a.png", "choose another view"),
        ("--view visit -o a.png", "did you mean 'visits'"),
    ],
)
def test_refusals_leave_the_old_file(export, capsys, line, message):
    Path("a.png").write_text("old")
    assert main(["export", "frozenlake-4x4", *shlex.split(line)]) == 2
    assert message in capsys.readouterr().err
    assert list(Path().iterdir()) == [Path("a.png")] and Path("a.png").read_text() == "old"


def test_it_needs_no_display(tmp_path):
    bare = {name: value for name, value in os.environ.items() if not re.match("QT_|(WAYLAND_)?DISPLAY", name)}
    command = [sys.executable, "-m", "gridlab", "export", "frozenlake-4x4", "-o", tmp_path / "a.svg"]
    assert subprocess.run(command, env=bare).returncode == 0
    assert "0.542" in texts(tmp_path / "a.svg")


def test_without_qt_it_writes_tables_and_says_what_figures_need(tmp_path):
    script = """
import sys
sys.modules["PySide6"] = None
from gridlab.cli.main import main
print([main(["export", "frozenlake-4x4", "-o", name]) for name in ("a.csv", "a.png")])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "[0, 2]\n" and "pip install PySide6" in done.stderr


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("lake.csv -o lake.csv", "world"),
        ("./lake.csv -o sub/../lake.csv", "world"),
        ("lake.csv -o link.png", "world"),
        ("link.png -o lake.csv", "world"),
        ("lake.csv -o hard.csv", "world"),
        ("lake.csv -o detour.csv", "world"),
        ("lake.csv --algorithm policy-evaluation --policy mine.csv -o mine.csv", "policy"),
        ("sub/w.gridlab --table policy -o mine.csv", "policy"),
        ("sub/w.gridlab --algorithm optimum -o mine.csv", "policy"),
    ],
)
def test_an_export_never_writes_over_its_input(export, capsys, line, what):
    Path("sub").mkdir()
    Path("lake.csv").write_text("S,F\nH,G\n")
    Path("mine.csv").write_text("2,1\n0,0\n")
    Path("sub/w.gridlab").write_text('map = "SF\\nHG"\n[run]\npolicy = "../mine.csv"\n')
    Path("link.png").symlink_to("lake.csv")
    Path("detour.csv").symlink_to("gone/../lake.csv")
    Path("hard.csv").hardlink_to("lake.csv")
    if not Path("link.png").is_symlink() and ("link" in line or "detour" in line):
        pytest.skip("Wine makes no symbolic links")
    assert main(["export", *line.split()]) == 2
    assert f"the {what} is read from that file" in capsys.readouterr().err
    assert (Path("lake.csv").read_text(), Path("mine.csv").read_text()) == ("S,F\nH,G\n", "2,1\n0,0\n")
    Path("other.csv").write_text("old")
    assert export(f"{line.partition(' -o')[0]} -o other.csv").read_text() != "old"


@pytest.mark.parametrize("choice", ["--strip 0,1 --unit sweep", "--plot delta"])
def test_a_planners_choice_plans_on_a_world_that_opens_on_a_learner(export, choice):
    planned = texts(export(f"cliff-walking --algorithm value-iteration {choice} -o planned.svg"))
    assert texts(export(f"cliff-walking {choice} -o implied.svg")) == planned
