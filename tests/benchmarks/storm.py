"""The Storm model checker as a peer. It takes no discount or negative reward, so 1 − γ leaks to an end state
and costs are minimised."""

import numpy as np
import stormpy
from scipy import sparse

from tests.benchmarks.workloads import sparse_form


def value_iteration(mdp):
    """Build the model, and return the job of solving it."""
    chances, rewards = sparse_form(mdp)
    states, actions = chances.shape[1], len(mdp.actions)
    chances = chances * mdp.gamma
    ending = np.append(1 - chances.sum(axis=1), 1)[:, None]
    matrix = sparse.hstack([sparse.vstack([chances, np.zeros((1, states))]), ending], format="csr")
    matrix.sort_indices()
    entries = matrix.tocoo()
    builder = stormpy.SparseMatrixBuilder(force_dimensions=False, has_custom_row_grouping=True)
    groups = list(range(0, states * actions + 1, actions))
    builder.add_next_values(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups)

    labels = stormpy.StateLabeling(states + 1)
    for label, state in (("init", 0), ("end", states)):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    paid = stormpy.SparseRewardModel(optional_state_action_reward_vector=[*np.abs(rewards).tolist(), 0.0])
    model = stormpy.SparseMdp(stormpy.SparseModelComponents(builder.build(), labels, {"paid": paid}))
    (goal,) = stormpy.parse_properties(f'R{"min" if rewards.min() < 0 else "max"}=? [F "end"]')
    environment = stormpy.Environment()
    environment.solver_environment.minmax_solver_environment.method = stormpy.MinMaxMethod.value_iteration
    return lambda: stormpy.model_checking(model, goal, environment=environment)
