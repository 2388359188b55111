"""Colours by their role, and the colour maps. No Qt."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Stops = tuple[str, ...]


@dataclass(frozen=True)
class Colours:
    canvas: str
    """Behind the world and the plots."""
    panel: str
    field: str
    """Inside boxes, buttons and cards."""
    line: str
    track: str
    """A slider's groove, and other things that are there but empty."""
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    accent_wash: str
    """Behind whatever is chosen."""
    evaluation: str
    evaluation_faded: str
    improvement: str
    improvement_faded: str
    improvement_text: str
    danger: str
    danger_wash: str
    agent: str
    floor: str
    wall: str
    goal: str
    hole: str
    pit: str
    """The dark middle of a hole."""
    cliff: str
    cliff_mark: str
    portal: str
    portal_mark: str
    start: str
    start_mark: str
    wind: str
    wind_mark: str
    coin: str
    """Floor that pays a gain. Floor that costs has the cliff's colours."""
    series: Stops
    """A colour for each pinned run. The first six differ for colour-blind eyes too."""
    values: Stops
    """The colour map for values: costs, zero in the middle, and gains."""
    errors: Stops
    """A colour map pale enough for red arrows to show on."""
    heat: Stops
    """The colour map for counts."""


def _stops(colours: str) -> Stops:
    return tuple(colours.split())


LIGHT = Colours(
    canvas="#ffffff",
    panel="#f4f6f9",
    field="#ffffff",
    line="#dde2ea",
    track="#d5dae4",
    text="#1c2330",
    muted="#626c80",
    faint="#9aa3b4",
    accent="#0072b2",
    on_accent="#ffffff",
    accent_wash="#e0edf8",
    evaluation="#0072b2",
    evaluation_faded="#c2dbec",
    improvement="#e69f00",
    improvement_faded="#f9e3b4",
    improvement_text="#a86f00",
    danger="#c8352b",
    danger_wash="#fdecea",
    agent="#d6336c",
    floor="#eef1f6",
    wall="#3a4152",
    goal="#f7c948",
    hole="#cfd5df",
    pit="#2b3140",
    cliff="#ecd5d6",
    cliff_mark="#a3403f",
    portal="#e7defa",
    portal_mark="#7c4de0",
    start="#d5efdf",
    start_mark="#17703f",
    wind="#d8ecf6",
    wind_mark="#3583ad",
    coin="#fdf1cc",
    series=_stops(
        "#d55e00 #009e73 #b5609a #3d9bd1 #8a7b00 #626c80 #6a3d9a #a50f15 #00585e #e0a800 #7a4a21 #f078b4"
    ),
    # The blues and `heat` are from ColorBrewer's RdBu and Purples (Cynthia Brewer, Apache 2.0).
    values=_stops("#cf6a32 #e48c56 #f1ae83 #f9d2b6 #f5f5f3 #c6dfee #8bc0dc #4393c3 #1f5fa6"),
    errors=_stops("#9d8bc9 #c0b4de #e0daef #f6f6f4 #d0ebe5 #96d2c7 #55b0a5"),
    heat=_stops("#f3f1f8 #dadaeb #bcbddc #9e9ac8 #807dba #6a51a3 #54278f"),
)

DARK = Colours(
    canvas="#14171e",
    panel="#1c2029",
    field="#262b37",
    line="#323947",
    track="#3b4354",
    text="#e6e9f0",
    muted="#9ba5b8",
    faint="#6b7588",
    accent="#56b4e9",
    on_accent="#0c1a26",
    accent_wash="#213a50",
    evaluation="#56b4e9",
    evaluation_faded="#28465e",
    improvement="#f0ac1c",
    improvement_faded="#57451f",
    improvement_text="#f0b63f",
    danger="#ff8073",
    danger_wash="#432528",
    agent="#ff6b9d",
    floor="#282e3b",
    wall="#6c7589",
    goal="#f2c344",
    hole="#394050",
    pit="#0b0d12",
    cliff="#4d2f38",
    cliff_mark="#ee9298",
    portal="#3d345e",
    portal_mark="#b69cff",
    start="#1f4634",
    start_mark="#86e0ab",
    wind="#213f52",
    wind_mark="#7cc4ea",
    coin="#4a4124",
    series=_stops(
        "#f08a4b #2fc79b #dd92c2 #a5d8f5 #e6d84a #9ba5b8 #a585f0 #f2555a #8fe8e0 #9ccc3c #b58a62 #ffd1e3"
    ),
    values=_stops("#eb9a5f #c4713c #92522e #5f3d2e #2b2f3a #294a6b #2f72a6 #52a0d2 #a3d2ee"),
    errors=_stops("#7461b0 #564a86 #3c3860 #262a35 #22474c #1f6663 #21877d"),
    heat=_stops("#272a3a #3b3663 #54468f #7460b5 #9887d1 #bdb2e5 #e2dcf6"),
)


@cache
def colour_table(stops: Stops) -> NDArray[np.uint32]:
    """255 opaque colours, as 0xAARRGGBB, spread evenly through the stops. An odd count has a middle."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    along = np.linspace(0, len(stops) - 1, 255)
    red, green, blue = (
        np.interp(along, range(len(stops)), each).round().astype(np.uint32) for each in channels
    )
    return (np.uint32(0xFF000000) | red << 16 | green << 8 | blue).astype(np.uint32)
