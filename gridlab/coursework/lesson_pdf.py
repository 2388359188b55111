"""A lesson as a PDF, with a page for each step. Importing this loads Qt."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gridlab.algorithms.explanation import Explanation
from gridlab.coursework.lessons import check_steps, moment_of
from gridlab.coursework.moments import Moment, play, play_pins
from gridlab.errors import InputError, within
from gridlab.render.colours import LIGHT, Colours
from gridlab.render.explanation_layout import NO_PSEUDOCODE
from gridlab.render.export.plot_figure import work_out_chart
from gridlab.render.export.slides import Caption, Illustration, Slide, inspection, save_slides
from gridlab.render.grid.scene import RunBeside, Scene
from gridlab.render.pins import Pin, run_label
from gridlab.render.plots.catalogue import leading_plot
from gridlab.render.plots.drawing import paint_chart
from gridlab.render.plots.gradients import paint_gradients, work_out_gradients
from gridlab.render.wording import state_heading, typed
from gridlab.runs.frame import Frame
from gridlab.worlds.base import BaseWorld

Progress = Callable[[float], None]


def save_lesson_pdf(
    lesson: BaseWorld, title: str, path: Path, progress: Progress, colours: Colours = LIGHT
) -> None:
    """Play each step, and write it as it is presented. Raises InputError for a step that is wrong."""
    if not (count := len(lesson.steps)):
        raise InputError("this world has no steps, so it is not a lesson")
    check_steps(lesson)

    def slide(index: int) -> Slide:
        step, moment = lesson.steps[index], moment_of(lesson, index)
        with within(f"step {index + 1}"):
            frame, scene, illustrations = _pictures(
                moment, colours, lambda share: progress((index + share) / count)
            )
        progress((index + 1) / count)
        heading = Caption(str(step.get("title") or f"Step {index + 1}"), f"{index + 1} of {count}")
        footer = Caption(_setting(moment, frame), title)
        return Slide(heading, str(step.get("text", "")), scene, illustrations, footer)

    save_slides(map(slide, range(count)), title, colours, path)


def _pictures(
    moment: Moment, colours: Colours, progress: Progress
) -> tuple[Frame, Scene | None, list[Illustration]]:
    frame = play(moment.world, moment.route, progress).frame()
    pins = play_pins(moment, progress)
    if moment.plot == "gradients":  # it takes the world's place
        return frame, None, [_plot(moment, frame, pins, colours, progress)]
    illustrations = []
    if "plot" in moment.shown_panels and (
        frame.position or pins or moment.plot in ("curve", "episodes", "experiment")
    ):
        illustrations.append(_plot(moment, frame, pins, colours, progress))
    if {"inspector", "pseudocode"} & {*moment.shown_panels}:
        illustrations.append(_inspector(moment, frame, colours))
    read = frame.explain(frame.mdp.state(moment.cell)).successors if moment.cell else ()
    beside = (
        RunBeside(pin.frame, pin.label) for pin, held in zip(pins, moment.pins, strict=True) if held.beside
    )
    scene = Scene(
        moment.world,
        frame,
        colours,
        view=moment.view,
        greedy_arrows=moment.arrows == "greedy",
        show_numbers=moment.show_numbers,
        show_arrows=moment.show_arrows,
        table_form=moment.form,
        selected=moment.cell,
        highlighted=frozenset(read),
        beside=next(beside, None),
        pins=tuple(pins),
    )
    return frame, scene, illustrations


def _plot(
    moment: Moment, frame: Frame, pins: Sequence[Pin], colours: Colours, progress: Progress
) -> Illustration:
    if moment.plot == "gradients":
        estimates = work_out_gradients(frame, progress)
        return lambda painter, room, scale: paint_gradients(painter, room, estimates, colours, scale)
    name = moment.plot or leading_plot(frame.spec)
    chart = work_out_chart(name, frame, pins, moment.cell, moment.episodes, moment.episode_seed, progress)
    return lambda painter, room, scale: paint_chart(painter, room, chart, colours, scale)


def _inspector(moment: Moment, frame: Frame, colours: Colours) -> Illustration:
    state = frame.mdp.state(moment.cell) if moment.cell else frame.algorithm.updated
    pseudocode = frame.algorithm.pseudocode if "pseudocode" in moment.shown_panels else NO_PSEUDOCODE
    if state is None or "inspector" not in moment.shown_panels:
        return inspection("", Explanation("", (), ""), pseudocode, colours)
    return inspection(state_heading(frame.mdp, state), frame.explain(state), pseudocode, colours)


def _setting(moment: Moment, frame: Frame) -> str:
    """The run, its place and the rules that are not at their defaults, in one line."""
    rules = [
        f"{option.label} {typed(value)}"
        for option in moment.world.rule_options
        if (value := getattr(moment.world.rules, option.name)) != option.default or option.name == "gamma"
    ]
    subject = "One run: " if moment.plot == "experiment" else ""
    return subject + " · ".join([run_label(frame), *rules, frame.algorithm.describe()])
