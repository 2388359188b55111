"""Jack's car rental: Example 4.2 of Sutton & Barto. A cell is the cars at each site when the day ends."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gridlab.mdp import ACTING, MDP, Floats
from gridlab.models import dense_model
from gridlab.options import Option
from gridlab.worlds.base import BaseWorld


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CarRental(BaseWorld):
    """Two rental sites. An action moves that many cars from the first to the second, or back if negative.

    Exercise 4.7 has one free move, and parking that costs 4 above 10 cars.
    """

    axis_labels: ClassVar[tuple[str, str]] = ("cars at the first site", "cars at the second site")
    rows_rise: ClassVar[bool] = True
    action_noun: ClassVar[str] = "move"

    max_cars: int = 20
    max_moved: int = 5
    move_cost: float = 2.0
    rent: float = 10.0
    requests_first: float = 3.0
    requests_second: float = 4.0
    returns_first: float = 3.0
    returns_second: float = 2.0
    free_moves: int = 0
    parking_cost: float = 0.0
    free_parking: int = 10

    # The model holds (cars + 1)⁴ chances for each action, which at these bounds is 77 MB.
    parameter_options: ClassVar[tuple[Option, ...]] = (
        Option("max_cars", "Cars at a site", "integer", max_cars, "Any more than this vanish.", 1, 25),
        Option(
            "max_moved",
            "Moved overnight",
            "integer",
            max_moved,
            "The most cars that can change sites.",
            1,
            10,
        ),
        Option(
            "move_cost", "Cost of a move", "number", move_cost, "Paid for each car that is moved.", 0, 1000
        ),
        Option("rent", "Rent", "number", rent, "Earned for each car that is rented out.", 0, 1000),
        Option("requests_first", "Requests, first site", "number", requests_first, "A day's mean.", 0, 50),
        Option("requests_second", "Requests, second site", "number", requests_second, "A day's mean.", 0, 50),
        Option("returns_first", "Returns, first site", "number", returns_first, "A day's mean.", 0, 50),
        Option("returns_second", "Returns, second site", "number", returns_second, "A day's mean.", 0, 50),
        Option(
            "free_moves",
            "Free moves",
            "integer",
            free_moves,
            "Cars that go from the first site to the second for nothing.",
            0,
            10,
        ),
        Option(
            "parking_cost",
            "Cost of parking",
            "number",
            parking_cost,
            "Paid for each site that keeps more cars overnight than it has free spaces.",
            0,
            1000,
        ),
        Option(
            "free_parking",
            "Free spaces",
            "integer",
            free_parking,
            "The cars that a site can keep overnight for nothing.",
            0,
            25,
        ),
    )

    @property
    def shape(self) -> tuple[int, int]:
        return self.max_cars + 1, self.max_cars + 1

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(str(moved) for moved in range(-self.max_moved, self.max_moved + 1))

    def _build_mdp(self) -> MDP:
        states = np.arange((self.max_cars + 1) ** 2)
        moved = np.arange(-self.max_moved, self.max_moved + 1)
        first, second = np.divmod(states[:, None], self.max_cars + 1)
        allowed = (moved <= first) & (-moved <= second)
        first, second = np.clip(first - moved, 0, self.max_cars), np.clip(second + moved, 0, self.max_cars)

        first_evening, first_rented = _day(self.max_cars, self.requests_first, self.returns_first)
        second_evening, second_rented = _day(self.max_cars, self.requests_second, self.returns_second)
        chance = np.einsum("sai,saj,sa->saij", first_evening[first], second_evening[second], allowed)
        paid_moves = abs(moved) - moved.clip(0, self.free_moves)
        full_sites = (first > self.free_parking).astype(int) + (second > self.free_parking)
        costs = self.move_cost * paid_moves + self.parking_cost * full_sites
        income = self.rent * (first_rented[first] + second_rented[second]) - costs
        model = dense_model(
            successor=np.tile(states, (len(states), 1)),
            table=states,
            chance=chance.reshape(*allowed.shape, -1),
            action_reward=np.where(allowed, income, 0.0),
            outcome_reward=np.zeros((len(states), len(states))),
            role=np.full(len(states), ACTING),
            gamma=self.rules.gamma,
            allowed=allowed,
        )
        return MDP(
            model, self.shape, self.actions, states, self.rules.time_limit, action_noun=self.action_noun
        )


def _day(max_cars: int, requests: float, returns: float) -> tuple[Floats, Floats]:
    """By the cars at a site in the morning: the chances of each count that evening, and the mean rented."""
    after_requests, after_returns = np.zeros((2, max_cars + 1, max_cars + 1))
    for cars in range(max_cars + 1):
        after_requests[cars, : cars + 1] = _capped_poisson(requests, cars)[::-1]
        after_returns[cars, cars:] = _capped_poisson(returns, max_cars - cars)
    counts = np.arange(max_cars + 1)
    return after_requests @ after_returns, counts - after_requests @ counts


def _capped_poisson(mean: float, cap: int) -> Floats:
    """The chances of 0 to `cap`, where the last holds the whole tail."""
    chances = np.exp(-mean) * np.cumprod([1.0, *(mean / np.arange(1, 250))])  # the rest is below 1e-80
    return np.append(chances[:cap], chances[cap:].sum())
