from tests.gui.driving import enter


def test_options_fold_into_a_line_that_names_the_main_and_the_changed_ones(start):
    user = start(algorithm="q-learning", seed=3)
    panel = user.window.algorithm
    assert panel.summary.text() == "α = automatic · ε = 0.1 · seed: 3"
    assert panel.summary.isVisible() and not panel.form.isVisible()
    user.click(panel.more)
    assert all(field.isVisible() for field in panel.form.fields.values())
    enter(panel.form.fields["alpha"], "1/3")
    user.click(panel.more)
    assert panel.summary.text() == "α = 1/3 · ε = 0.1 · seed: 3" and not panel.form.isVisible()


def test_an_option_clears_the_one_that_it_excludes(start):
    user = start(algorithm="policy-iteration", exact=True)
    user.click(user.window.algorithm.more)
    enter(user.window.algorithm.form.fields["evaluation_sweeps"], "3")
    assert user.document.world.run == {"algorithm": "policy-iteration", "evaluation_sweeps": 3}


def test_an_option_shows_only_where_it_has_an_effect(start):
    user = start(algorithm="value-iteration")
    user.click(user.window.algorithm.more)
    fields = user.window.algorithm.form.fields
    assert not fields["episodes"].isVisible()
    user.choose(fields["order"].list, "Trajectory")
    assert fields["episodes"].isVisible()
