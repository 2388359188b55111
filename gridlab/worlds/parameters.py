"""The worlds that are made from a few numbers, by their keys in a world file."""

from gridlab.worlds.base import BaseWorld
from gridlab.worlds.car_rental import CarRental
from gridlab.worlds.gambler import Gambler

BY_PARAMETERS: dict[str, type[BaseWorld]] = {"gambler": Gambler, "car_rental": CarRental}
PARAMETER_OPTIONS = tuple(option for kind in BY_PARAMETERS.values() for option in kind.parameter_options)
"""Each can be given wherever a rule can."""
