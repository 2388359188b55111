"""gridlab export, for a lesson."""

import re
import shutil
import subprocess

import pytest

from gridlab.cli.main import main

pytestmark = pytest.mark.usefixtures("qapp")

LESSON = r"""
title = "Mine"
map = "S.G"
run = { algorithm = "value-iteration" }

[[steps]]
title = "<b>First</b>"
text = '''
- worth \(\gamma^2\)
- wrong \(\gama\)'''
at = "sweep 2"
cell = [0, 0]

[[steps]]
rules = { gamma = 0.5 }
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.gridlab").write_text(LESSON)
    return tmp_path / "mine.gridlab"


def export(world, target, *flags):
    return main(["export", str(world), "-o", str(target), *flags])


def pages(pdf):
    return len(re.findall(rb"/Type /Page\b", pdf.read_bytes()))


def test_a_lesson_has_a_page_for_each_step_and_a_file_is_still_its_own_world(path, tmp_path):
    for world, flags, count in [("first-tour", [], 6), (path, ["--lesson"], 2), (path, [], 1)]:
        assert export(world, tmp_path / "out.pdf", *flags) == 0
        assert pages(tmp_path / "out.pdf") == count


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_the_pages_hold_the_steps_words_and_numbers(path, tmp_path):
    export(path, tmp_path / "out.pdf", "--lesson")
    text = subprocess.check_output(["pdftotext", tmp_path / "out.pdf", "-"], text=True)
    first, second, _ = (" ".join(page.split()) for page in text.split("\f"))
    assert all(
        part in first for part in ("<b>First</b>", "1 of 2", r"wrong \(\gama\)", "0.900", "Cell (0, 0)")
    )
    assert "gamma" not in first and "Step 2" in second and "γ 0.5" in second


@pytest.mark.parametrize(
    ("text", "name", "flags", "message"),
    [
        ('map = "S.G"', "out.pdf", [], "has no steps"),
        (LESSON.replace("0.5", "5"), "out.pdf", [], "step 2: rules: gamma"),
        (LESSON.replace("'''", '"""'), "out.pdf", [], "between three single quotes"),
        (LESSON, "out.png", [], "ends in .pdf"),
        (LESSON, "out.pdf", ["--gamma", "0.5"], "--gamma is not for a lesson"),
    ],
)
def test_what_cannot_be_a_lessons_pdf_is_refused(path, tmp_path, capsys, text, name, flags, message):
    path.write_text(text)
    assert export(path, tmp_path / name, "--lesson", *flags) != 0
    assert message in capsys.readouterr().err and not (tmp_path / name).exists()
