"""A step's text: only bullet lines and TeX are typeset."""

import subprocess
import sys
from itertools import pairwise

import pytest

from gridlab.render.prose import Prose, blocks_of, tex_in
from gridlab.render.tex import typeset_tex

pytestmark = pytest.mark.usefixtures("qapp")


def test_a_block_goes_on_until_a_blank_line_or_a_bullet():
    assert blocks_of("One\ntwo:\n- a\n  more\n* b\n\n-1 is no bullet\n \nnor - this") == [
        ("One two:", False),
        ("a more", True),
        ("b", True),
        ("-1 is no bullet", False),
        ("nor - this", False),
    ]


def test_a_formula_may_span_lines_but_not_paragraphs():
    assert tex_in("\\(a\n- b\\) and \\(c\n\nd\\) and \\( open \\(e\\)") == ["a - b", "e"]


@pytest.mark.parametrize(
    "text",
    [
        "<b>bold</b> &amp; **stars** $5 and $6 # `x` [a](b)",
        r"never \(closed",
        *(
            rf"a \({tex}\) b"
            for tex in (
                *("", "x^", r"\frac{1}", "{x", "x}", r"\gama", r"\left( x", "50% of", "漢"),
                *(r"\newcommand{\a}{\a\a}\a", "{" * 40 + "x" + "}" * 40, "x+" * 300),
                *(r"\left(\rule{1em}{9999999em}\right)", r"\hspace{99999em}x"),
            )
        ),
    ],
)
def test_other_markup_and_wrong_tex_stay_as_typed(text):
    prose = Prose(text, 400, 14)
    assert (prose.words, prose.formulas) == ([text], [])


@pytest.mark.parametrize(
    "tex",
    [
        r"v_{k+1}(s) = \max_a \sum_{s', r} p(s', r \mid s, a) \left[ r + \gamma v_k(s') \right]",
        r"\mathbb{E}_\pi\left[\sum_{k=0}^{\infty} \gamma^{k} R_{t+k+1} \mid S_t = s\right]",
        r"\pi(a \mid s) = \frac{e^{h(s, a)}}{\sum_{b} e^{h(s, b)}}",
        r"\begin{cases} 1 - \epsilon & a = a^* \\ \epsilon & \text{otherwise} \end{cases}",
        r"a < b, \{1, 2\}, 50\%, γ",
    ],
)
def test_the_books_formulas_are_typeset(tex):
    assert typeset_tex(tex).width > 3


def test_formulas_keep_clear_of_each_other_and_within_the_width():
    prose = Prose("😀 " + r"\(\frac{a+b}{c}\) " * 12 + r"\(" + "x+" * 40 + r"y\)", 200, 14)
    boxes = [
        (x, y - each.ascent * size, x + each.width * size, y + each.descent * size)
        for each, x, y, size in prose.formulas
    ]
    assert len(boxes) == 13
    assert all(box[0] >= 0 and box[1] >= 0 and box[2] <= 200 and box[3] <= prose.height for box in boxes)
    assert all(after[0] >= box[2] or after[1] >= box[3] for box, after in pairwise(boxes))


def test_the_window_loads_no_typesetter():
    code = "import sys, gridlab.gui.app.session; sys.exit('ziamath' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("tex", "spaced"),
    [
        (r"\gamma \max_a Q", r"\gamma\,\max_a\,Q"),
        (r"\arg\max_a q", r"\arg\,\max_a\,q"),
        (r"2 \log(x)", r"2\,\log(x)"),
    ],
)
def test_an_operator_has_a_thin_space_beside_a_symbol(tex, spaced):
    assert typeset_tex(tex).width == pytest.approx(typeset_tex(spaced).width, abs=0.01)
