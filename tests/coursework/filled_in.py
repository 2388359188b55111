"""The starters, filled in as a student would."""

import re

from gridlab.coursework.starters import starter_text

BACKUP = "p * (r + gamma * V[s_next])"
UNWEIGHTED = "r + p * gamma * V[s_next]"
ANSWERS = {
    "policy_evaluation": [f"policy[s][a] * {BACKUP}"],
    "value_iteration": [BACKUP],
    "policy_iteration": [BACKUP, "np.argmax(q)"],
    "q_learning": ["r + gamma * Q[s_next].max()"],
}


def filled_in(name, *answers):
    lines = iter(answers or ANSWERS[name])
    return re.sub(r"= \S+  # FILL IN.*", lambda _: f"= {next(lines)}", starter_text(name))


def saved(folder, text, name="mine.py"):
    """Write as many editors do: another file takes the old one's place."""
    (folder / "swap").write_text(text, "utf-8")
    return (folder / "swap").replace(folder / name)
