"""Runs that are kept for comparison, and their names on the plots."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gridlab.experiments.findings import Finding
from gridlab.numerals import counted
from gridlab.runs.frame import Frame
from gridlab.runs.naming import names_by_difference, phrase
from gridlab.worlds.base import BaseWorld

MOST_PINS = 12
THIS_RUN = "this run"
HIDDEN_RUN = "This run is hidden: T shows the table of runs"


class Pin(NamedTuple):
    name: str
    """What the user or a lesson calls it. If that is empty, it is named by what differs."""
    frame: Frame
    ink: int = 0
    """An index into `Colours.series`."""
    seeds: Finding | None = None
    """The mean of several seeds, of which the frame is the first."""
    of_step: bool = False
    """Whether a lesson's step made it, and not the user."""
    hidden: bool = False
    is_current: bool = False
    """Whether it is no pin, but carries the name and the visibility of the run in the window."""

    @property
    def label(self) -> str:
        """A name that needs no other run beside it."""
        return self.name or ", ".join(filter(None, [run_label(self.frame), _seeds_of(self)]))


def named(frame: Frame, pins: Sequence[Pin]) -> list[Pin]:
    """The frame's run and then the pins, each with a name: its own, or what sets it apart from the rest."""
    current = next((pin for pin in pins if pin.is_current), Pin("", frame, is_current=True))
    runs = [current._replace(frame=frame), *(pin for pin in pins if not pin.is_current)]
    if len(runs) == 1:
        return [runs[0]._replace(name=current.name or THIS_RUN)]
    names = [
        ", ".join(filter(None, [name, *_history_of(run.frame), _seeds_of(run)]))
        for run, name in zip(runs, _differences([run.frame for run in runs]), strict=True)
    ]
    names[0] = f"{names[0]} ({THIS_RUN})" if names[0] else THIS_RUN
    shared = Counter(names)
    for place, run in enumerate(runs[1:], 1):
        if not names[place] or shared[names[place]] > 1:  # the same run, pinned at another moment
            unit = run.frame.spec.units[1]
            moment = f"pinned at {unit} {run.frame.algorithm.counts[f'{unit}s']:,}"
            names[place] = ", ".join(filter(None, [names[place], moment]))
    return [run._replace(name=run.name or name) for run, name in zip(runs, names, strict=True)]


def _differences(frames: Sequence[Frame]) -> list[str]:
    """What sets each run apart. A program shares no options, so beside one all are named in full."""
    worlds = _world_settings([frame.world for frame in frames])
    if any(frame.spec.tape for frame in frames):
        labels = [run_label(frame) for frame in frames]
        labels = labels if len(set(labels)) > 1 else [""] * len(labels)
        return [
            ", ".join(filter(None, pair)) for pair in zip(labels, names_by_difference(worlds), strict=True)
        ]
    return names_by_difference(
        [_run_settings(each) | world for each, world in zip(frames, worlds, strict=True)]
    )


def comparable(frame: Frame, pins: Sequence[Pin]) -> list[Pin]:
    """`named`, with only the pins that are in sight and count the frame's kind of time."""
    current, *others = named(
        frame, [pin for pin in pins if pin.frame.spec.learns == frame.spec.learns or pin.is_current]
    )
    return [current, *(pin for pin in others if not pin.hidden)]


def world_names(worlds: Sequence[BaseWorld]) -> list[str]:
    """For each world, the title or the rules in which it differs from the others, if any."""
    return names_by_difference(_world_settings(worlds))


def _world_settings(worlds: Sequence[BaseWorld]) -> list[dict[str, Any]]:
    """Each one's rules and the name of its map. Maps of one title are numbered, from the first pin's."""
    maps: list[BaseWorld] = []
    places = {}
    for world in [*worlds[1:], worlds[0]]:
        same = (at for at, other in enumerate(maps) if other.behaves_like(replace(world, rules=other.rules)))
        if (place := next(same, len(maps))) == len(maps):
            maps.append(world)
        places[world] = place
    titles = [each.title for each in maps]

    def name(place: int) -> str:
        if titles.count(title := titles[place]) == 1:
            return title or "untitled"
        number = f"map {titles[: place + 1].count(title)}"
        return number if len(set(titles)) == 1 else f"{title}, {number}"

    def rules(world: BaseWorld) -> dict[str, Any]:
        return {option.name: getattr(world.rules, option.name) for option in world.rule_options}

    # Worlds of other titles differ in so many rules that the titles say more.
    return [
        {"world": name(places[each]), **(rules(each) if len(set(titles)) == 1 else {})} for each in worlds
    ]


def _run_settings(frame: Frame) -> dict[str, Any]:
    return {"algorithm": frame.spec.name, **frame.algorithm.options}


def _history_of(frame: Frame) -> list[str]:
    config = frame.algorithm.config
    happened = {"by hand": bool(config.script.hand_steps), "continued": config.first_values is not None}
    return [words for words, did in happened.items() if did]


def _seeds_of(pin: Pin) -> str:
    return counted(pin.seeds.seeds, "seed") if pin.seeds else ""


def run_label(frame: Frame) -> str:
    """A name for a run: its algorithm, and the options that are not the defaults."""
    given = frame.algorithm.options
    unusual = (each for each in frame.spec.options if repr(given[each.name]) != repr(each.default))
    return ", ".join(
        [frame.spec.label, *(phrase(each, given[each.name]) for each in unusual), *_history_of(frame)]
    )
