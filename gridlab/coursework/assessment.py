"""The verdict on a program that is watched, in the few words that the window has room for."""

from collections.abc import Callable

import numpy as np

from gridlab.algorithms.tape import Assessment
from gridlab.coursework.checking.options import JUDGED
from gridlab.coursework.code_answers import CodeVerdict, judge
from gridlab.coursework.guessing import likely_algorithms
from gridlab.coursework.starters import first_blank
from gridlab.mdp import States
from gridlab.programs.recording import Recording, Table
from gridlab.render.wording import cell_text

NOTHING = "nothing"
"""What a program is judged as if it is only to be watched."""
_HEADLINES = {
    True: "It is right, as {}.",
    False: "It is wrong, as {}.",
    None: "gridlab can't tell if it is right, as {}.",
}


def judged(
    recording: Recording,
    algorithm: str | None,
    table: Table | None,
    is_chosen: bool,
    progress: Callable[[float], None] | None,
) -> tuple[str | None, CodeVerdict | None]:
    """The algorithm and the verdict. Of several that it may be, it is the one that it follows for longest.

    The table that is shown is the one that is judged, if the user has chosen it.
    """
    if algorithm == NOTHING or (table is None and not recording.tables):
        return None, None
    names = [algorithm] if algorithm else likely_algorithms(recording, table)
    verdicts: dict[str, CodeVerdict] = {}
    for name in names:
        verdicts[name] = judge(
            recording, name, table=table.name if table and is_chosen else None, progress=progress
        )
        if verdicts[name].right:
            return name, verdicts[name]

    def reach(name: str) -> float:
        verdict = verdicts[name]
        followed = verdict.step or (np.inf if verdict.write is None else verdict.write)
        return 2 * followed if name == names[0] else followed  # another may fit a little longer by luck

    best = max(verdicts, key=reach, default=None)
    return best, verdicts[best] if best else None


def assessment_of(
    recording: Recording,
    name: str | None,
    verdict: CodeVerdict | None,
    positions: States,
    length: int,
    is_partial: bool,
) -> Assessment:
    """`positions` places each write on a timeline of this length. A wrong update outranks a crash."""
    if blank := first_blank(recording.program.source):
        how = f"Open {recording.program.path} in your editor. It runs here whenever you save it."
        return Assessment(None, f"Line {blank} is yours to fill in.", how, blank)
    if verdict and name and (verdict.write is not None or verdict.step or (verdict.cell and not is_partial)):
        return _wrong_update(recording, name, verdict, positions, length)
    if failure := recording.failure:
        headline = f"It stopped at line {failure.line}." if failure.line else "It did not finish."
        right = None if recording.obstacle else False
        return Assessment(right, headline, recording.obstacle or failure.message, failure.line, length)
    if is_partial:
        return Assessment(
            None,
            "No wrong update so far." if verdict else "It has begun.",
            "Only its beginning is recorded yet.",
        )
    if not recording.tables:
        how = "A table has a number for each state. Under Options, see which function is called."
        return Assessment(None, "It has no table to show.", recording.obstacle or how)
    if not (verdict and name):
        return Assessment(None, "It is not judged.", "To judge it, choose an algorithm under Options.")
    headline = _HEADLINES[verdict.right].format(JUDGED[name])
    detail = [verdict.diagnosis, verdict.difference, verdict.measures]
    return Assessment(
        verdict.right,
        headline,
        " ".join(filter(None, detail)),
        None,
        length if verdict.right is False else None,
    )


def _wrong_update(
    recording: Recording, name: str, verdict: CodeVerdict, positions: States, length: int
) -> Assessment:
    """The update is a wrong write, or one that was left out. A planner's omission shows at its end."""
    mdp, who = recording.world.mdp, f"Line {verdict.line}" if verdict.line else "It"
    action = ""
    if verdict.write is None:
        state = (
            mdp.state(verdict.cell) if verdict.cell else int(recording.transitions["state"][verdict.step - 1])
        )
        position, should = verdict.step or length, "" if verdict.should is None else cell_text(verdict.should)
        who = f"Step {position:,}" if verdict.step else who
        headline = f"{who} left {mdp.noun} {mdp.place_name(state)} unchanged."
    else:
        write, position = recording.writes[verdict.write], int(positions[verdict.write])
        state, (written, should) = int(write["state"]), _told_apart(float(write["value"]), verdict.should)
        is_q = any(each.id == write["table"] and each.kind == "q" for each in recording.tables)
        action = mdp.action_title(write["action"]) if is_q else ""
        headline = (
            f"{who} wrote {written} into {mdp.noun} {mdp.place_name(state)}{action and f', for {action}'}."
        )
    label = JUDGED[name]
    gives = (
        f"{label[0].upper()}{label[1:]} gives {should}." if should else verdict.difference.rpartition("\n")[2]
    )
    correction = f"{action} not {should}".strip() if should else ""
    detail = f"{gives} {verdict.diagnosis}"
    return Assessment(False, headline, detail, verdict.line, position, state, correction, verdict.arithmetic)


def _told_apart(written: float, right: float | None) -> tuple[str, str]:
    """The two numbers as a cell would show them, or with as many more digits as it takes to differ."""
    if right is None:
        return cell_text(written) or "nan", ""
    pairs = [(cell_text(written, digits) or "nan", cell_text(right, digits)) for digits in range(3, 17)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
