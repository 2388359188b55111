"""The mouse and the keys on a table's picture: selecting, dragging states, zooming, sorting and scrolling."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QObject, QPointF, Qt, QVariantAnimation
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from gridlab.gui.canvas.canvas import Canvas, is_drag
from gridlab.gui.model.latest_frame_job import LatestFrameJob
from gridlab.gui.widgets.basics import described
from gridlab.gui.widgets.guard import guarded
from gridlab.mdp import MOVES, Cell, Floats
from gridlab.render.grid.scene import Camera, ListOrder, Scene
from gridlab.render.table.charts import StateCharts
from gridlab.render.table.diagram.places import NEAREST
from gridlab.render.table.diagram.sheet import LARGEST_ZOOM, Sheet
from gridlab.render.table.drawing import lay_out_table
from gridlab.render.table.forms import form_of
from gridlab.render.table.listing import HEADER, STATE, Listing
from gridlab.runs.earlier_values import EarlierValues, counts_behind, earlier_values
from gridlab.worlds.table import TableWorld
from gridlab.worlds.table_edits import placed

_PICTURES: dict[str, type[Sheet | StateCharts | Listing]] = {
    "diagram": Sheet,
    "charts": StateCharts,
    "list": Listing,
}
_SNAP = 7
"""Within this many pixels, a dragged state lines up with another."""
_STEP_MILLISECONDS = 300
Button, Cursor = Qt.MouseButton, Qt.CursorShape


class _Grip(NamedTuple):
    """A state in hand, on the sheet as it was at the press."""

    sheet: Sheet
    state: int
    offset: complex


@guarded
class TableControl(QObject):
    def __init__(self, canvas: Canvas, action_clicked: Callable[[int, int], None]) -> None:
        super().__init__(canvas)
        workspace, self._canvas, self._action_clicked = canvas.workspace, canvas, action_clicked
        self._document, self._view, self._playback = workspace.document, workspace.view, workspace.playback
        self._order = ListOrder()
        self._grip: _Grip | None = None
        self._pressed: QPointF | None = None
        """Where the button went down, or while it pans, where the pointer last was."""
        self._dragged = False
        self._position = 0
        self._history: EarlierValues | None = None
        self._job = LatestFrameJob(self._playback, earlier_values, self._take_history, self)
        self._step = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_STEP_MILLISECONDS)
        self._step.setEasingCurve(QEasingCurve.Type.InOutSine)
        self._step.valueChanged.connect(canvas.redraw)
        self.bar = described(QScrollBar(canvas), "States", "")
        self.bar.hide()
        self.bar.valueChanged.connect(self._scroll_to)
        canvas.installEventFilter(self)
        self._document.interrupted.connect(self._drop)
        self._document.opened.connect(self._start_afresh)
        self._document.changed.connect(self._place_bar)
        self._playback.frame_changed.connect(self._follow_frame)
        self._view.changed.connect(self._follow_view)

    def completed(self, scene: Scene) -> Scene:
        moving = self._step.state() == QVariantAnimation.State.Running
        return replace(
            scene,
            listed=self._order,
            history=self._history,
            fitted_places=self._grip.sheet.places if self._grip else None,
            agent_along=self._step.currentValue() if moving else 1.0,
        )

    @property
    def _form(self) -> str:
        world = self._document.world
        return (
            form_of(Scene(world, table_form=self._view.table_form)) if isinstance(world, TableWorld) else ""
        )

    def picture(self, position: QPointF | None = None) -> Sheet | StateCharts | Listing:
        """The picture under a point, or else the first."""
        panes = lay_out_table(self._canvas.current_scene(), self._canvas.room)
        pane = next((each for each in panes if position and each.room.contains(position)), panes[0])
        return _PICTURES[self._form](pane)

    # The mouse

    def press(self, event: QMouseEvent) -> None:
        if event.buttons() != event.button() or event.button() == Button.RightButton:
            return
        self._document.settle()
        position, picture = event.position(), self.picture(event.position())
        self._pressed, self._dragged = position, False
        state = picture.state_at(position) if event.button() == Button.LeftButton else None
        if isinstance(picture, Sheet) and state is not None and picture.pane.cells.is_own:
            self._grip = _Grip(picture, state, picture.centres[state] - picture.on_sheet(position))

    def move(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pressed is not None:
            self._dragged |= is_drag(self._pressed, position)
        if self._grip and self._dragged:
            self._drag(self._grip, position)
            return
        if self._pressed is not None and self._dragged:
            self.pan(position - self._pressed)
            self._pressed = position
        picture = self.picture(position)
        state = picture.state_at(position)
        cursor = (
            Cursor.OpenHandCursor if isinstance(picture, Sheet) and state is not None else Cursor.ArrowCursor
        )
        if isinstance(picture, Listing) and picture.heading_at(position):
            cursor = Cursor.PointingHandCursor
        self._canvas.viewport().setCursor(cursor)
        if (pointer := self._cell(state)) != self._canvas.pointer:
            self._canvas.pointer = pointer
            self._canvas.redraw()

    def release(self, event: QMouseEvent) -> None:
        if event.buttons() or self._pressed is None:
            return
        clicked = not self._dragged or not (self._grip or self._canvas.camera)
        self._drop()
        if clicked and event.button() == Button.LeftButton:
            self._click(event.position())

    def double_click(self, event: QMouseEvent) -> None:
        picture = self.picture(event.position())
        if event.button() == Button.LeftButton and picture.state_at(event.position()) is not None:
            self.open_editor()
        else:
            self.press(event)

    def _click(self, position: QPointF) -> None:
        picture = self.picture(position)
        state = picture.state_at(position)
        if isinstance(picture, Listing) and (title := picture.heading_at(position)):
            again = title == picture.sorted_by.title
            self._order = ListOrder(title, not picture.descending if again else title != STATE)
            self._place_bar()
            self._canvas.redraw()
        elif isinstance(picture, Sheet) and state is None and (choice := picture.choice_at(position)):
            self._view.selected = self._cell(choice.state)
            self._action_clicked(choice.state, choice.action)
        else:
            self._view.selected = self._cell(state)

    def _cell(self, state: int | None) -> Cell | None:
        return (0, state) if state is not None and self._document.world.holds((0, state)) else None

    def open_editor(self) -> None:
        self._view.show_settings = self._view.view != "layout"

    # Dragging a state

    def _drag(self, grip: _Grip, position: QPointF) -> None:
        sheet, world, fit = grip.sheet, self._document.world, grip.sheet.fit
        assert isinstance(world, TableWorld)
        at, others = sheet.on_sheet(position) + grip.offset, np.delete(sheet.centres, grip.state)
        x, y = (
            _lined_up(min(max(along, fit.radius), side - fit.radius), theirs)
            for along, side, theirs in (
                (at.real, fit.size.real, others.real),
                (at.imag, fit.size.imag, others.imag),
            )
        )
        places = [*sheet.places]
        places[grip.state] = place = fit.place(complex(x, y))
        too_near = abs(np.delete(sheet.places, grip.state) - place) < NEAREST + 0.01
        if not (too_near | (abs(others - complex(x, y)) < 2 * fit.radius + 6)).any():
            rounded = [(round(each.real, 2) + 0.0, round(each.imag, 2) + 0.0) for each in places]
            self._canvas.viewport().setCursor(Cursor.ClosedHandCursor)
            self._document.preview(placed(world, dict(zip(world.states, rounded, strict=True))))

    def _drop(self) -> None:
        grip, self._grip, self._pressed = self._grip, None, None
        if grip:
            self._document.commit("Move State")
            self._canvas.redraw()

    def cancel_drag(self) -> bool:
        """Put back the state in hand, and say whether there was one."""
        if held := self._grip is not None:
            self._document.abandon()
            self._drop()
        return held

    # Moving the view

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Give a diagram more room about a point, by default the middle, which stays where it is."""
        if self._grip or not isinstance(sheet := self.picture(about), Sheet):
            return
        (before, row, column), room = sheet.camera, sheet.pane.room
        size, offset = min(before * factor, LARGEST_ZOOM), (about or room.center()) - room.center()
        shift = 1 / before - 1 / size
        row, column = row + shift * offset.y() / room.height(), column + shift * offset.x() / room.width()
        self._canvas.camera = Camera(size, row, column) if size > 1.01 else None
        self._canvas.redraw()

    def pan(self, pixels: QPointF) -> None:
        if self._canvas.camera and not self._grip and isinstance(sheet := self.picture(), Sheet):
            (size, row, column), room = sheet.camera, sheet.pane.room
            down, across = pixels.y() / size / room.height(), pixels.x() / size / room.width()
            self._canvas.camera = Camera(size, row - down, column - across)
            self._canvas.redraw()

    def scroll(self, event: QWheelEvent) -> bool:
        """Scroll a list, and say whether the picture is one."""
        if is_list := self._form == "list":
            self.bar.event(event)
        return is_list

    def bring_into_view(self, cell: Cell) -> None:
        if cell[1] >= len((picture := self.picture()).pane.world.states):  # it is of an earlier world
            return
        if isinstance(picture, Listing):
            row = int(np.flatnonzero(picture.order == cell[1])[0])
            self._scroll_to(min(max(picture.top, row - picture.rows + 1), row))
            self._place_bar()
        elif isinstance(picture, Sheet) and self._canvas.camera:
            at, room = picture.in_room(picture.centres[cell[1]]), picture.pane.room
            if not room.adjusted(30, 30, -30, -30).contains(at):
                self.pan(room.center() - at)

    def move_selection(self, direction: int) -> None:
        """Select the next state that way."""
        picture, (down, across), selected = self.picture(), MOVES[direction], self._view.selected
        if not picture.pane.world.states:
            return
        if isinstance(picture, Sheet):
            centres = np.array(picture.centres)
            ways = (centres - centres[selected[1] if selected else 0]) / complex(across, down)
            costs = np.where(ways.real > 1, ways.real + 2 * abs(ways.imag), np.inf)
            state = (
                costs.argmin() if selected and np.isfinite(costs).any() else selected[1] if selected else 0
            )
        else:
            order = picture.order if isinstance(picture, Listing) else picture.x.argsort()
            now = np.flatnonzero(order == selected[1])[0] + down + across if selected else 0
            state = order[min(max(now, 0), len(order) - 1)]
        self._canvas.pointer, self._view.selected = None, (0, int(state))
        self._canvas.setFocus()

    def _scroll_to(self, top: int) -> None:
        self._order, self._canvas.pointer = self._order._replace(top=top), None
        self._canvas.redraw()

    def _place_bar(self) -> None:
        listing = self.picture() if self._form == "list" else None
        if not isinstance(listing, Listing) or listing.rows >= len(listing.world.states):
            self.bar.hide()
            return
        room, px = listing.pane.room, listing.pane.scene.type_scale
        left, top = listing.corner.x() + (listing.width + 2) * px, room.top() + HEADER * px
        self.bar.setGeometry(round(left), round(top), 10, round(room.bottom() - top))
        self.bar.setRange(0, len(listing.world.states) - listing.rows)
        self.bar.setPageStep(listing.rows)
        self.bar.setValue(listing.top)
        self.bar.show()

    # Following

    def eventFilter(self, canvas: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place_bar()
        return False

    def _start_afresh(self) -> None:
        self._job.drop()
        self._order, self._history = ListOrder(), None
        self._canvas.viewport().setCursor(Cursor.ArrowCursor)
        self._place_bar()

    def _follow_view(self, name: str) -> None:
        if not self._form:
            return
        if name == "agent" and (agent := self._view.agent):
            self._begin_step()
            self.bring_into_view((0, agent.state))
        elif name == "view":
            self._place_bar()
        elif name == "selected" and self._view.selected and not self._view.agent:
            self.bring_into_view(self._view.selected)
        elif name in ("table_form", "beside"):
            self._canvas.fit()
            self._follow_frame()
            self._place_bar()

    def _follow_frame(self) -> None:
        frame = self._playback.frame
        before, self._position = self._position, frame.position if frame else 0
        if frame and self._form == "charts":
            if counts_behind(frame) != [*(self._history.before(frame) if self._history else ())]:
                self._job.request()
        elif frame and frame.spec.learns and frame.position == before + 1:
            self._begin_step()
        if self.bar.isHidden():
            self._place_bar()

    def _begin_step(self) -> None:
        """Let the agent travel along its arrow, unless steps come too fast to follow."""
        hurried = self._step.state() == QVariantAnimation.State.Running
        self._step.stop()
        if self._form == "diagram" and not hurried:
            self._step.start()

    def _take_history(self, history: EarlierValues | str) -> None:
        self._history = None if isinstance(history, str) else history
        self._canvas.redraw()


def _lined_up(along: float, others: Floats) -> float:
    nearest = others[abs(others - along).argmin()] if len(others) else along
    return float(nearest if abs(nearest - along) <= _SNAP else along)
