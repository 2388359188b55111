"""What carries over to the next run, and what must not."""

import gridlab
from gridlab.render.plots.catalogue import make_chart
from tests.gui.driving import click


def test_reset_forgets_hand_steps(start):
    user = start("small-gridworld", algorithm="policy-iteration")
    user.press("E", "I", "Home", "Right", "Right")
    assert user.frame.algorithm.counts == {"backups": 28, "sweeps": 2, "improvements": 0}


def test_continuing_is_for_edits_and_not_for_another_algorithm(start):
    user = start(algorithm="policy-iteration")
    user.playback.set_continuing(True)
    user.press("End")
    user.choose(user.window.algorithm.list, "Value iteration")
    assert not user.frame.values.any()


def test_painting_a_policy_goes_back_to_where_the_run_follows_it(start):
    user = start(algorithm="policy-iteration")
    user.press("End")
    user.window.workspace.hold("up")
    click(user.window, (0, 0))
    user.wait()
    assert (user.frame.position, user.window.canvas.current_scene().painted_arrows) == (0, True)
    user.press("End")
    assert not user.window.canvas.current_scene().painted_arrows
    user.document.open(gridlab.load("small-gridworld"))
    assert user.view.greedy_arrows


def test_a_pin_of_another_world_is_named_by_the_rule_that_differs(start):
    user = start(algorithm="value-iteration")
    user.press("End", "P")
    user.edit(gamma=0.5)
    user.wait()
    legend = make_chart("error", user.frame, user.window.workspace.comparisons.pins).legend
    assert legend[-1].text == "γ = 0.99"


def test_the_reason_for_diverging_goes_with_the_ending(start):
    user = start(gridlab.World.from_map(["S.#G"], gamma=1, step_reward=1), algorithm="policy-iteration")
    user.press("End")
    assert "for ever" in user.view.notice
    user.press("Home", "Right")
    assert user.view.notice == ""
