"""The timeline: a slider through the run so far, coloured by phase."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.gui.model.playback import Playback
from gridlab.gui.widgets.basics import described
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.mdp import Floats
from gridlab.render.plots.gpi_trace import PHASE_INKS, trace_of
from gridlab.render.shapes import draw_circle, fill_with, pen
from gridlab.runs.frame import Frame

_KNOB = 7.5
_LEAPS: dict[int, float] = {Qt.Key.Key_Up: 0.1, Qt.Key.Key_Down: -0.1}


def _track_points(frame: Frame) -> tuple[Floats, Floats, Floats]:
    """Points along the timeline: each one's share of the width, position, and kind of work up to it."""
    trace = trace_of(frame)
    time, positions, kinds = trace.time, trace.rows["position"], trace.rows["kind"]
    if frame.reached > positions[-1]:  # a sweep or an episode is under way
        time = np.append(time, time[-1] + (time[-1] - time[-2] if len(time) > 1 else 1))
        positions, kinds = np.append(positions, frame.reached), np.append(kinds, kinds[-1])
    return time / (time[-1] or 1), positions, kinds


@guarded
class Timeline(QWidget):
    def __init__(self, playback: Playback, scale: float = 1.0) -> None:
        super().__init__()
        self._playback, self._scale = playback, scale
        described(
            self, "Timeline", "Drag to go back and forth through the run. With the focus, ↑ and ↓ leap."
        )
        self.setMinimumSize(100, round(24 * scale))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        playback.frame_changed.connect(self.update)

    @property
    def _track(self) -> QRectF:
        side, half = (_KNOB + 2) * self._scale, round(5 * self._scale)
        return QRectF(side, self.height() // 2 - half, self.width() - 2 * side, 2 * half)

    def _share(self) -> float:
        if (frame := self._playback.frame) is None:
            return 0.0
        shares, positions, _ = _track_points(frame)
        return float(np.interp(frame.position, positions, shares))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, track, frame = THEME.colours, self._track, self._playback.frame
        knob = track.left() + self._share() * track.width()
        with QPainter(self) as painter:
            painter.fillRect(track, QColor(colours.track))
            if frame and frame.reached:
                shares, _, kinds = _track_points(frame)
                x = np.arange(int(track.left()), int(track.right()) + 1)
                row = np.searchsorted(shares, (x + 0.5 - x[0]) / len(x)).clip(0, len(kinds) - 1)
                looks = 2 * kinds[row].astype(int) + (x > knob)
                starts = np.flatnonzero(np.diff(looks, prepend=-1)).tolist()
                for start, end in zip(starts, [*starts[1:], len(x)], strict=True):
                    kind, ahead = divmod(int(looks[start]), 2)
                    colour = QColor(
                        getattr(colours, f"{PHASE_INKS[kind]}_faded" if ahead else PHASE_INKS[kind])
                    )
                    painter.fillRect(QRectF(x[start], track.top(), end - start, track.height()), colour)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            outline = pen(colours.accent if self.hasFocus() else colours.text, 1.6 * self._scale)
            fill_with(painter, colours.field, outline)
            draw_circle(painter, complex(knob, track.center().y()), _KNOB * self._scale)

    def _seek(self, share: float) -> None:
        """Go to the nearest whole sweep or episode, unless the unit is the finest."""
        if frame := self._playback.frame:
            shares, positions, _ = _track_points(frame)
            fine = self._playback.unit == frame.spec.units[0]
            position = (
                np.interp(share, shares, positions) if fine else positions[np.abs(shares - share).argmin()]
            )
            self._playback.seek(round(position))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._seek((event.position().x() - self._track.left()) / self._track.width())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if leap := _LEAPS.get(event.key()):
            self._seek(self._share() + leap)
        else:
            super().keyPressEvent(event)
