"""Colour scales for values, errors and counts."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.mdp import Bools, Floats
from gridlab.numerals import round_step
from gridlab.render.colours import Colours, Stops, colour_table

Pixels = NDArray[np.uint32]


@dataclass(frozen=True)
class ColourScale:
    low: float
    high: float
    stops: Stops
    span: tuple[float, float]
    """The values that take the first stop and the last. The colour bar shows only `low` to `high`."""
    floor: float = 0.0
    """If positive, the scale is logarithmic for sizes above this."""
    whole: bool = False
    """Whether only whole numbers occur."""

    def stretched(self, values: Any) -> Any:
        """Values on the axis that colours are spread evenly along."""
        if not self.floor:
            return values
        sizes = np.asarray(np.abs(values) if self.low else np.maximum(values, 0.0))
        sizes /= self.floor  # in place, as there may be a million
        sizes += 1
        np.log(sizes, out=sizes)
        return np.copysign(sizes, values) if self.low else sizes

    def pixels(self, values: Floats) -> Pixels:
        low, high = map(self.stretched, self.span)
        with np.errstate(invalid="ignore", over="ignore"):
            steps = self.stretched(values) - low
            steps *= 255 / (high - low)
            shades = steps.clip(0, 254, out=steps).astype(np.uint8)
        pixels: Pixels = colour_table(self.stops).take(shades, mode="clip")
        return pixels

    def share(self, value: float) -> float:
        """How far up the colour bar a value is."""
        low, high = self.stretched(self.low), self.stretched(self.high)
        return float((self.stretched(value) - low) / (high - low))

    def along(self, count: int) -> Floats:
        """Values that are evenly spaced on the colour bar."""
        even = np.linspace(self.stretched(self.low), self.stretched(self.high), count)
        return np.copysign(np.expm1(np.abs(even)) * self.floor, even) if self.floor else even

    def ticks(self, most: int) -> list[float]:
        if self.floor:
            powers = range(math.floor(math.log10(self.high) + 1e-9), round(math.log10(self.floor)), -1)
            signs = (1, -1) if self.low < 0 else (1,)
            stride = math.ceil(len(powers) * len(signs) / max(1, most - 1)) or 1
            stride = round(round_step(stride))
            kept = [power for power in powers if power % stride == 0 and power - stride / 2 >= powers.stop]
            return [0.0, *(sign * 10.0**power for power in kept for sign in signs)]
        step = round_step((self.high - self.low) / most)
        step = max(1, step) if self.whole else step
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [count * step for count in range(first, last + 1)]


def value_scale(low: float, high: float, colours: Colours, truth: Floats | None = None) -> ColourScale:
    """The scale for values. 0 has the same colour on every one, gains have one hue and costs another.

    It is logarithmic where most true values would otherwise look like 0.
    """
    gains = colours.values[len(colours.values) // 2 :]
    if truth is not None and low == 0:
        sample = truth[:: max(1, len(truth) // 2000) | 1]
        sizes = np.sort(sample[(sample > 0) & (sample <= high)])
        if len(sizes) and sizes[len(sizes) // 2] < 1e-4 * high:
            floor = _power_above(max(sizes[len(sizes) // 50], 1e-280)) / 10
            return ColourScale(0, high, gains, (0, high), floor=floor)
    if not high - low > max(1e-300, 1e-9 * abs(high)):
        low, high = (min(low, 0.0), max(high, 0.0)) if abs(high) > 1e-300 else (0.0, 1.0)
    if low > 0:  # all far from 0: even the least is tinted, and the rest of the hue tells them apart
        return ColourScale(low, high, gains, (max(0, low - (high - low) / 5), high))
    reach = max(-low, high)
    return ColourScale(low, high, colours.values, (-reach, reach))


def error_scale(largest: float, colours: Colours) -> ColourScale:
    """The scale for errors: logarithmic on both sides of 0, as they shrink by a factor each sweep."""
    top = _power_above(largest) if largest > 1e-290 else 1.0
    return ColourScale(-top, top, colours.errors, (-top, top), floor=top / 1e4)


def count_scale(largest: float, colours: Colours) -> ColourScale:
    top = _power_above(max(10.0, largest))
    return ColourScale(0, top, colours.heat, (0, top), floor=1.0)


def _power_above(value: float) -> float:
    return float(10.0 ** min(300, math.ceil(math.log10(value) - 1e-9)))


def is_dark(pixels: Pixels) -> Bools:
    """Whether light text reads better on each colour."""
    red, green, blue = (pixels >> 16) & 255, (pixels >> 8) & 255, pixels & 255
    return np.asarray(54 * red + 183 * green + 19 * blue < 256 * 126)
