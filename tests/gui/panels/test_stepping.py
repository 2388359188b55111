"""The inspector's table, predictions, Run until and the timeline's end, in the real window."""

import pytest
from PySide6.QtCore import Qt

import gridlab
from gridlab.algorithms.explanation import LastLine
from gridlab.gui.panels.prediction import is_right
from gridlab.render.explanation_layout import wrapped


def texts(user):
    return [label.text for label in user.window.inspector.arithmetic.placed.labels if label.text]


def run_until(user, words):
    actions = user.window.transport.until.menu().actions()
    next(action for action in actions if words in action.text().replace("&", "")).trigger()


def at_third_sweep(start, backups):
    user = start("small-gridworld", algorithm="policy-evaluation")
    user.press("Right", "Right")
    user.playback.set_unit("backup")
    user.press(*["Right"] * backups)
    return user


def test_the_arithmetic_has_columns_and_a_last_line(start):
    user = at_third_sweep(start, 5)
    user.until(lambda: user.window.inspector.state == 5)
    assert texts(user)[:14] == [
        *("action", "π", "s′", "p", "r", "v(s′)", "q"),
        *("← left", "¼", "(1, 0)", "1", "−1", "−1.75", "−2.75"),
    ]
    assert "¼(−2.75) + ¼(−3) + ¼(−3) + ¼(−2.75)" in " ".join(texts(user))
    assert {"This sweep · was −2", "v(s) = −2.875"} <= set(texts(user))


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        ("frozenlake-4x4", "policy-iteration"),
        ("frozenlake-4x4", "sarsa"),
        ("frozenlake-4x4", "actor-critic"),
        ("jacks-car-rental", "policy-iteration"),
    ],
)
def test_the_pseudocode_stays_in_view_on_a_laptop(start, world, algorithm):
    user = start(world, algorithm=algorithm)
    user.press("Right", "Right")
    user.view.selected = (0, 0)
    inspector = user.window.inspector
    last = inspector.arithmetic.pseudocode.lines[-1].strip()
    label = [each for each in inspector.arithmetic.placed.labels if each.text and last.endswith(each.text)][
        -1
    ]
    assert inspector.arithmetic.cards and label.at.imag + 6 <= inspector.scroller.height()


def test_dynas_marked_line_is_whole_in_a_low_window(start):
    user = start("dyna-maze", algorithm="dyna-q")
    user.window.resize(1366, 683)
    user.playback.set_unit("backup")
    user.press("Right", "Right")
    user.until(lambda: "Planning update" in user.window.inspector.arithmetic.explanation.choice)
    inspector = user.window.inspector
    assert inspector.arithmetic.placed.washes[-1].bottom() <= inspector.scroller.height()


def test_the_arrow_keys_reach_each_card_of_a_critic_with_features(start):
    user = start(algorithm="actor-critic", features="tiles:2")
    user.press("Right")
    user.view.selected = (0, 0)
    arithmetic, reached = user.window.inspector.arithmetic, []
    for _ in arithmetic.explanation.workings:
        user.qtbot.keyClick(arithmetic, Qt.Key.Key_Down)
        reached += [card.working for card in arithmetic.cards if card.working.title == arithmetic.chosen]
    assert reached == list(arithmetic.explanation.workings)


def test_an_equation_breaks_outside_its_brackets():
    assert wrapped("Q ← Q + α [r + max Q(s′, ·)]", len, 20) == ["Q ← Q + α", "[r + max Q(s′, ·)]"]
    assert wrapped("Q ← Q + α [r + max Q(s′, ·)]", len, 24) == ["Q ← Q", "+ α [r + max Q(s′, ·)]"]
    assert wrapped("from ½, it shrinks with time", len, 24) == ["from ½, it shrinks with", "time"]
    assert wrapped("θ ← θ + α z, where z ← γ z", len, 20) == ["θ ← θ + α z,", "where z ← γ z"]


@pytest.mark.parametrize(("guess", "verdict"), [("-2.9", "Right: "), ("-2", "Not -2: "), ("", "")])
def test_predict_then_reveal(start, guess, verdict):
    user = at_third_sweep(start, 4)
    prediction, position = user.window.inspector.prediction, user.frame.position
    user.press("Q")
    user.until(prediction.box.hasFocus)
    assert user.view.selected == (1, 1) and user.frame.position == position
    assert "v(s) = ?" in texts(user) and not any("2.875" in text or "2.75" in text for text in texts(user))
    user.qtbot.keyClicks(prediction.box, guess)
    user.press("Return")
    assert prediction.words.text().startswith(f"{verdict}v(s) = −2.875")
    assert user.frame.position == position + 1
    user.until(lambda: "v(s) = −2.875" in texts(user))
    user.press("Right")
    assert prediction.isHidden() and user.view.selected is None


def test_a_bad_guess_is_explained_and_escape_gives_up(start):
    user = start("cliff-walking", algorithm="q-learning")
    prediction = user.window.inspector.prediction
    user.press("Q")
    user.until(prediction.box.hasFocus)
    user.qtbot.keyClicks(prediction.box, "lots")
    user.press("Return")
    assert "must be a number" in prediction.words.text()
    user.press("Esc")
    assert prediction.isHidden() and user.frame.position == 0


@pytest.mark.parametrize(
    ("guess", "value", "right"),
    [
        ("0.33", 1 / 3, True),
        ("0,33", 1 / 3, True),
        ("−0,34", -1 / 3, False),
        ("1,234.5", 1234.52, True),
        ("1/3", 1 / 3, True),
        ("0", 1 / 3, False),
        ("0.34", 1 / 3, False),
        ("0", 0, True),
    ],
)
def test_a_guess_is_judged_to_its_own_digits(guess, value, right):
    assert is_right(guess, LastLine("", "", "v", "", value), gridlab.load("frozenlake-4x4").mdp) == right


def test_any_tied_action_is_a_right_guess():
    answer, mdp = LastLine("", "", "π", "left and up"), gridlab.load("frozenlake-4x4").mdp
    assert [is_right(guess, answer, mdp) for guess in ("Up", "up, left", "down")] == [True, True, False]


def test_run_until_a_cell_changes_and_again(start):
    user = start(gridlab.World.from_map(["S..G#."]), algorithm="value-iteration")
    user.view.selected = (0, 0)
    run_until(user, "Cell Changes")
    user.wait()
    assert user.status == "Sweep 3 · backup 1 of 4"
    user.press("Shift+Space")
    assert user.status == "The cell (0, 0) did not change before the run ended."
    assert user.frame.ending.status == "converged"


def test_run_until_the_agent_falls(start):
    user = start("cliff-walking", algorithm="sarsa")
    run_until(user, "Falls")
    user.wait()
    assert (user.frame.algorithm.agent["reward"], user.frame.algorithm.agent["falls"]) == (-100, 1)


def test_a_long_search_can_be_cancelled(start):
    user = start(gridlab.World.from_map(["SG#."]), algorithm="td", steps=10**12)
    user.view.selected = (0, 3)
    run_until(user, "Cell Changes")
    user.until(lambda: user.status == "Running…" and user.frame.position)
    user.click(user.window.transport.cancel)
    assert user.status.startswith("Episode")


def test_the_timeline_says_how_much_is_left(start):
    user = start(gridlab.World.from_map(["S..G"]), algorithm="value-iteration")
    user.press("Right")
    user.until(lambda: user.window.transport.timeline.left == "3 sweeps left")
    user.document.set_run({"algorithm": "sarsa", "episodes": 10**9})
    user.until(lambda: user.window.transport.timeline.left == "1,000,000,000 episodes left")


def test_goals_that_pay_differently_are_told_apart(start):
    world = gridlab.World.from_map(["GS.B"], {"B": {"kind": "goal", "reward": 10}})
    user = start(world, algorithm="policy-evaluation")
    expected = "goal paying 10: 33.33% · goal paying 1: 66.67%"  # a gambler's ruin
    user.until(lambda: user.window.policy_stats.chances.text().startswith(expected))


def test_predicting_while_presenting(start):
    user = at_third_sweep(start, 4)
    user.view.selected = (1, 1)
    user.press("F5")
    presentation = user.window.presentation
    if not presentation.side:
        next(row for row in presentation.rows() if "nspector" in row.text or "rithmetic" in row.text).run()
    prediction = presentation.inspector.prediction
    user.until(user.window.isActiveWindow)
    user.press("Q")
    user.until(prediction.box.hasFocus)
    user.press("-", "3", "Return")
    assert prediction.words.text().startswith("Right") and user.window.inspector.prediction.question is None
    user.press("Right")
    assert user.status == "Sweep 3 · backup 6 of 14"
