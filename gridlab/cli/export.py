"""gridlab export."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.cli.given import check_output, flag_of, options_from, rules_from, typed, world_from
from gridlab.cli.progress import progress_bar
from gridlab.cli.starting import start_run
from gridlab.coursework.lessons import LESSONS, load_lesson
from gridlab.coursework.tables import TABLE_SUFFIXES, save_table
from gridlab.errors import InputError
from gridlab.formats.loading import load_draft
from gridlab.options import defaults, parse_options
from gridlab.render.colours import DARK, LIGHT
from gridlab.render.export_options import (
    ANIMATION_SUFFIX,
    FIGURE_SUFFIXES,
    LESSON,
    PICTURE_OPTIONS,
    TABLE,
    refuse_own_input,
    strip_counts,
)
from gridlab.render.headless import start_drawing
from gridlab.render.plots.catalogue import PLOTS
from gridlab.runs.run import Run
from gridlab.runs.settings import resolve
from gridlab.worlds.base import BaseWorld

_SUFFIXES = (*FIGURE_SUFFIXES, ANIMATION_SUFFIX, *TABLE_SUFFIXES)
_OPTIONS = (*PICTURE_OPTIONS, TABLE, LESSON)


def run(arguments: Namespace) -> int:
    path, options = Path(arguments.output), options_from(arguments)
    chosen, suffix = parse_options(_OPTIONS, typed(arguments, _OPTIONS), "option"), path.suffix.lower()
    is_lesson = chosen.pop("lesson", arguments.world in LESSONS and not Path(arguments.world).is_file())
    _check(path, chosen)
    if is_lesson:
        _save_lesson(arguments, chosen, path)
        return 0
    world, is_table = world_from(arguments), suffix in TABLE_SUFFIXES
    refuse_own_input(path, Path(arguments.world), [world.run, options])
    if not is_table:
        start_drawing()
    name = world.title or Path(arguments.world).stem
    replayed = suffix == ANIMATION_SUFFIX or "strip" in chosen
    if chosen.get("view") == "layout" and "plot" not in chosen:  # no run is needed, nor a world that can run
        _save_picture(world, None, chosen, name, path, lambda share: None)
        return 0
    # The optimum has no sweeps to show, so there the world's own algorithm stands in for it.
    plots_steps = "plot" in chosen and PLOTS[chosen["plot"]].needs_steps
    has_history = replayed or chosen.get("table") == "trace" or plots_steps
    algorithm = arguments.algorithm
    if not (algorithm or arguments.code):
        if not (options or has_history):
            algorithm = "optimum"
        elif _needs_a_planner(chosen, resolve(world, **options)[0]):
            algorithm = "value-iteration"
    measured = not is_table or chosen.get("table", suffix) in ("trace", ".npz")
    with progress_bar("export") as progress:
        running = start_run(world, algorithm, arguments, progress, measured)
        if not replayed:
            running.finish()
        if is_table:
            save_table(running, path, chosen.get("table"), progress)
        else:
            _save_picture(world, running, chosen, name, path, progress)
    return 0


def _check(path: Path, chosen: Mapping[str, Any]) -> None:
    """Refuse before any long work what could not be written, or would be ignored."""
    check_output(path, _SUFFIXES)
    suffix = path.suffix.lower()
    homes = {"table": TABLE_SUFFIXES, "scale": (".png",), "plot": FIGURE_SUFFIXES, "strip": FIGURE_SUFFIXES}
    for name in chosen:
        if suffix not in (home := homes.get(name, (*FIGURE_SUFFIXES, ANIMATION_SUFFIX))):
            raise InputError(f"--{name} is for a file that ends in {' or '.join(home)}, not {path}")
    if "plot" in chosen and "strip" in chosen:
        raise InputError("choose either --plot or --strip")
    if "strip" in chosen:
        strip_counts(chosen["strip"])
    elif "unit" in chosen:
        raise InputError("--unit says what the numbers of --strip count, and there is no --strip")


def _save_lesson(arguments: Namespace, chosen: Mapping[str, Any], path: Path) -> None:
    if path.suffix.lower() != ".pdf":
        raise InputError(f"a lesson is for a file that ends in .pdf, not {path}")
    given = {*chosen, *options_from(arguments), *rules_from(arguments)}
    given |= {name for name in ("algorithm", "code", "tiles") if getattr(arguments, name)}
    if unused := sorted(given - {"theme", "title"}):
        raise InputError(f"{flag_of(unused[0])} is not for a lesson, whose steps say what they show")
    name = arguments.world
    lesson = load_lesson(name) if name in LESSONS else load_draft(name)
    refuse_own_input(path, Path(name), [lesson.run])
    start_drawing()
    from gridlab.coursework.lesson_pdf import save_lesson_pdf

    title = chosen.get("title", lesson.title or Path(name).stem)
    with progress_bar("export") as progress:
        save_lesson_pdf(lesson, title, path, progress, DARK if chosen.get("theme") == "dark" else LIGHT)


def _needs_a_planner(chosen: Mapping[str, Any], spec: AlgorithmSpec) -> bool:
    """Whether the world opens on a learner, and the unit or the plot is one that only a planner has."""
    return spec.learns and (chosen.get("unit") not in (None, *spec.units) or chosen.get("plot") == "delta")


def _save_picture(
    world: BaseWorld,
    running: Run | None,
    chosen: Mapping[str, Any],
    name: str,
    path: Path,
    progress: Callable[[float], None],
) -> None:
    from gridlab.render.export.picture import Picture
    from gridlab.render.grid.scene import Scene

    scene = Scene(world, running.frame() if running else None)
    Picture(scene, {**defaults(PICTURE_OPTIONS), **chosen}, name, running).save(path, progress)
