"""The timeline: a slider through the run, coloured by phase, and with its end where that is known."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.model.playback import Playback
from gridlab.gui.widgets.basics import described
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.mdp import Floats
from gridlab.numerals import counted
from gridlab.render.plots.gpi_trace import MOST_ROWS, PHASE_INKS, trace_of
from gridlab.render.shapes import draw_circle, fill_with, pen
from gridlab.render.text import write
from gridlab.runs.frame import Frame
from gridlab.runs.gpi_trace import Trace, gpi_trace

_KNOB = 7
_MOST_FORECAST_STATES = 20_000
_FORECAST_MILLISECONDS = 300
"""How long a run must have lasted before its end is looked for, which a drag's edits don't."""
_LEAPS: dict[int, float] = {Qt.Key.Key_Up: 0.1, Qt.Key.Key_Down: -0.1}


def _asked_count(frame: Frame) -> tuple[str, int] | None:
    """The count that the user asked the run to stop at, such as ('episodes', 500)."""
    options = frame.algorithm.options
    return next(
        ((name, options[name]) for name in ("sweeps", "episodes", "steps") if options.get(name)), None
    )


def _whole_trace(frame: Frame, progress: OnProgress) -> Trace | None:
    from gridlab.runs.forecast import whole_history  # loads numba

    rows = whole_history(frame, progress)
    return None if rows is None else gpi_trace(rows, frame.algorithm.tolerance, MOST_ROWS)


@guarded
class Timeline(QWidget):
    def __init__(self, playback: Playback, scale: float = 1.0) -> None:
        super().__init__()
        self._playback, self._scale = playback, scale
        described(
            self, "Timeline", "Drag to go back and forth through the run. With the focus, ↑ and ↓ leap."
        )
        self.setMinimumSize(100, round(34 * scale))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._forecast: Trace | None = None
        """The whole run, if that was quick to find."""
        self._forecast_of: tuple[object, ...] = ()
        self._job: Job[Trace | None] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_FORECAST_MILLISECONDS)
        self._timer.timeout.connect(self._look_ahead)
        playback.frame_changed.connect(self._follow_frame)
        self._follow_frame()

    def _follow_frame(self) -> None:
        frame = self._playback.frame
        run = (frame.algorithm.config, frame.algorithm.config.script.hand_steps) if frame else ()
        if run != self._forecast_of:
            self._forecast, self._forecast_of = None, run
            if self._job:
                self._job.stop()
            self._timer.start()
        self.update()

    def _look_ahead(self) -> None:
        frame = self._playback.frame
        if frame is None or not frame.spec.takes_steps or frame.mdp.states > _MOST_FORECAST_STATES:
            return
        if not frame.spec.learns or _asked_count(frame):  # a learner's usual budget is no end to head for
            self._job = self._playback.start_job(
                partial(_whole_trace, frame), self._take, failed=lambda why: None
            )

    def _take(self, forecast: Trace | None) -> None:
        self._forecast = forecast
        self.update()

    def _forecast_for(self, frame: Frame) -> Trace | None:
        """The forecast, unless the run has been stepped past its end."""
        forecast = self._forecast
        return forecast if forecast and forecast.rows["position"][-1] >= frame.reached else None

    @property
    def left(self) -> str:
        """How much is left, such as '12 sweeps left'; empty if that is not known."""
        frame = self._playback.frame
        if frame is None or frame.ending:
            return ""
        if forecast := self._forecast_for(frame):
            name = f"{frame.spec.units[1]}s"
            total = int(forecast.rows[name][-1])
        elif asked := _asked_count(frame):
            name, total = asked
        else:
            return ""
        left = total - frame.algorithm.counts[name]
        return f"{counted(left, name[:-1])} left" if left > 0 else ""

    def _track_points(self, frame: Frame) -> tuple[Floats, Floats, Floats]:
        """Points along the timeline: each one's share of the width, position, and kind of work up to it."""
        forecast = self._forecast_for(frame)
        trace = forecast or trace_of(frame)
        time, positions, kinds = trace.time, trace.rows["position"], trace.rows["kind"]
        if frame.reached > positions[-1]:  # a sweep or an episode is under way
            time = np.append(time, time[-1] + (time[-1] - time[-2] if len(time) > 1 else 1))
            positions, kinds = np.append(positions, frame.reached), np.append(kinds, kinds[-1])
        done = 1.0
        if not forecast and (asked := _asked_count(frame)) and not (frame.ending and frame.ending.final):
            name, total = asked
            if name in (trace.rows.dtype.names or ()) or name == "steps":
                done = min(1, max(frame.reached if name == "steps" else trace.rows[name][-1], 1) / total)
        return done * time / (time[-1] or 1), positions, kinds

    @property
    def _track(self) -> QRectF:
        side, half = (_KNOB + 2) * self._scale, round(3 * self._scale)
        return QRectF(
            side, self.height() // 2 - half - round(2 * self._scale), self.width() - 2 * side, 2 * half
        )

    def _share(self) -> float:
        if (frame := self._playback.frame) is None:
            return 0.0
        shares, positions, _ = self._track_points(frame)
        return float(np.interp(frame.position, positions, shares))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, track, frame = THEME.colours, self._track, self._playback.frame
        knob = track.left() + self._share() * track.width()
        with QPainter(self) as painter:
            painter.fillRect(track, QColor(colours.track))
            if frame and (frame.reached or self._forecast):
                shares, _, kinds = self._track_points(frame)
                x = np.arange(int(track.left()), int(track.left() + shares[-1] * track.width()) + 1)
                row = np.searchsorted(shares, (x + 0.5 - x[0]) / track.width()).clip(0, len(kinds) - 1)
                looks = 2 * kinds[row].astype(int) + (x > knob)
                starts = np.flatnonzero(np.diff(looks, prepend=-1)).tolist()
                for start, end in zip(starts, [*starts[1:], len(x)], strict=True):
                    kind, ahead = divmod(int(looks[start]), 2)
                    colour = QColor(
                        getattr(colours, f"{PHASE_INKS[kind]}_faded" if ahead else PHASE_INKS[kind])
                    )
                    painter.fillRect(QRectF(x[start], track.top(), end - start, track.height()), colour)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            at = complex(track.right(), self.height() - 5 * self._scale)
            write(painter, self.left, at, 10 * self._scale, colours.muted, align=1, room=track.width())
            outline = pen(colours.accent if self.hasFocus() else colours.text, 1.6 * self._scale)
            fill_with(painter, colours.field, outline)
            draw_circle(painter, complex(knob, track.center().y()), _KNOB * self._scale)

    def _seek(self, share: float) -> None:
        """Go to the nearest whole sweep or episode, unless the unit is the finest."""
        if frame := self._playback.frame:
            shares, positions, _ = self._track_points(frame)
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
