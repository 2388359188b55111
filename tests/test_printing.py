"""Public objects print to a stream that lacks their signs, as a pipe on Windows does."""

import io
import sys
from contextlib import redirect_stdout

import numpy as np
import pytest

import gridlab
from gridlab.printing import spelled_out


def stream(encoding):
    return io.TextIOWrapper(io.BytesIO(), encoding, newline="", write_through=True)


def printed(shown, encoding):
    with redirect_stdout(stream(encoding)) as output:
        print(shown)
    return output.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("v(s) ← Σ π(a | s) [r + γv(s′)]", "v(s) <- sum pi(a | s) [r + gamma v(s')]"),
        ("Δ < θ: −∞ → ⅓ × ½", "Delta < theta: -inf -> 1/3 × ½"),
        ("←↓  →  ↑", "<v  >  ^"),
        ("γᵗ Q₁ λ", "gamma^t Q_1 lambda"),
        ("café 湖", "café \\u6e56"),
    ],
)
def test_only_what_the_stream_lacks_is_spelled_out(text, plain, monkeypatch):
    for output, expected in [(stream("cp1252"), plain), (stream("utf-8"), text), (None, text)]:
        monkeypatch.setattr(sys, "stdout", output)
        assert spelled_out(text) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_every_public_object_prints(encoding):
    run = gridlab.Run("frozenlake-4x4", "value-iteration", theta=0.01)
    run.finish()
    objects = [
        gridlab.solve("student-mdp"),
        run,
        run.result(),
        run.algorithm.explain(14),
        gridlab.World.from_map(["SλG"], tiles={"λ": {"reward": -1}}),
        gridlab.load("recycling-robot"),
        gridlab.check("small-gridworld", np.ones((4, 4))),
        gridlab.experiment("small-gridworld", algorithm="optimum", vary={"gamma": [0.5, 1]}),
    ]
    for shown in (*objects, objects[:3], objects[4:]):  # a list shows each one's repr
        assert "\\u" not in printed(shown, encoding)


def test_printed_grids_stay_aligned():
    text = printed(gridlab.solve("small-gridworld"), "cp1252")
    assert " 0  -1  -2  -3\n-1  -2  -3  -2\n" in text
    assert "   ^    <^  <v>^     v\n" in text
