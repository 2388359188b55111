"""File > Export: choose what, see it, then save or copy it."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QSizePolicy, QWidget

from gridlab.errors import InputError
from gridlab.gui.dialogs.base import Dialog, Role
from gridlab.gui.dialogs.files import ask_to_save
from gridlab.gui.features.export.exporter import Exporter
from gridlab.gui.features.export.subjects import FORMATS, ExportSubject, subjects_of
from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.widgets.basics import described, hbox, label, plain_list, vbox
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.options import Option
from gridlab.render.export.picture import Picture
from gridlab.render.export_options import (
    ANIMATION_SUFFIX,
    FIGURE_SUFFIXES,
    PICTURE_OPTIONS,
    STRIP,
    TITLE,
    UNIT,
    strip_counts,
)
from gridlab.render.text import BOLD, font
from gridlab.render.wording import sentence
from gridlab.worlds.table import TableWorld

_TITLED = Option("titled", "Title", "switch", True, "Write a title above it.")


@guarded
class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, exporter: Exporter) -> None:
        super().__init__(parent, "Export", 900)
        self._exporter, self._kept, self._playback = exporter, exporter.kept, exporter.workspace.playback
        self._job: Job[QImage] | None = None
        self._subjects: dict[int, ExportSubject] = {}
        self._delay = QTimer(self, singleShot=True, interval=40)
        self._delay.timeout.connect(self._draw_preview)
        self.subjects = plain_list("What to export", 205)
        self.preview = label(role="muted", wrap=True)
        self.preview.setAccessibleName("Preview")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.formats = Segmented("Format")
        self.form = self._make_form()
        self.form.setFixedWidth(250)
        side = vbox(self.formats, self.form, None)
        self.body.addLayout(hbox(self.subjects, (self.preview, 1), side, spacing=14))
        self.save = described(
            self.add_button("Save…", Role.AcceptRole), "Save", "Choose a file, and write it."
        )
        self.copy = described(self.add_button("Copy", run=self._copy), "Copy", "Put it on the clipboard.")
        self.add_button("Cancel", Role.RejectRole)
        self.subjects.currentRowChanged.connect(self._follow_subject)
        self.formats.chosen.connect(partial(self._keep, "format"))
        self.form.edited.connect(self._keep)
        self._playback.frame_changed.connect(self._redraw)
        self.finished.connect(self._stop_preview)
        self._list_subjects()
        self.resize(min(1120, parent.width() - 40), 560)

    @property
    def subject(self) -> ExportSubject:
        return self._subjects[self.subjects.currentRow()]

    def _make_form(self) -> OptionForm:
        frame = self._playback.frame
        units = frame.spec.units if frame else UNIT.choices
        strips = [each for each in subjects_of(frame)["Pictures"] if "strip" in each.fixed]
        own = {
            "unit": replace(UNIT, default=units[1], choices=units),
            "title": replace(TITLE, label="Title text", unset="as shown", help="Another title."),
            "strip": replace(STRIP, unset=strips[0].fixed["strip"]) if strips else STRIP,
        }
        options = [own.get(each.name, each) for each in PICTURE_OPTIONS]
        options.insert(PICTURE_OPTIONS.index(TITLE), _TITLED)
        form = OptionForm(options, field_width=140)
        form.set_values({**self._kept, **self._exporter.shown(), "unit": units[1]})
        for box in form.findChildren(QLineEdit):
            box.textEdited.connect(self._redraw)
        return form

    def _list_subjects(self) -> None:
        for heading, subjects in subjects_of(self._playback.frame).items():
            item = QListWidgetItem(heading, self.subjects)
            item.setFlags(Qt.ItemFlag.NoItemFlags)
            item.setFont(font(12, BOLD))
            for subject in subjects:
                self._subjects[self.subjects.count()] = subject
                self.subjects.addItem(subject.label)
        last = self._kept.get("subject")
        self.subjects.setCurrentRow(
            next((row for row, each in self._subjects.items() if each.label == last), 1)
        )

    def _follow_subject(self) -> None:
        suffixes = self.subject.suffixes
        self.formats.set_segments(Segment(each, each[1:].upper(), FORMATS[each]) for each in suffixes)
        self.formats.set_current(
            self._kept["format"] if self._kept.get("format") in suffixes else suffixes[0]
        )
        self.copy.setEnabled(suffixes == FIGURE_SUFFIXES)
        if self.subject.key in ("strip", "run") and self.form.values["view"] == "layout":
            self.form.set_values({**self.form.values, "view": "values"})
        fields = [field.control for field in self.form.fields.values()]
        for pair in pairwise([self.subjects, *self.formats.buttons.values(), *fields, self.save, self.copy]):
            self.setTabOrder(*pair)
        self._keep("subject", self.subject.label)

    def _keep(self, name: str, value: object) -> None:
        if name != "title":  # it would not suit the next world
            self._kept[name] = value
        frame = self._playback.frame
        is_table = isinstance(self._exporter.workspace.document.world, TableWorld)
        applies = {
            "form": is_table,
            "rulers": not is_table,
            "scale": self.formats.current == ".png",
            "title": self.form.values["titled"],
            "greedy": bool(frame and frame.algorithm.evaluates_only),
        }
        for option in self.form.fields:
            self.form.set_shown(option, option in self.subject.options and applies.get(option, True))
        self._redraw()

    def _picture(self) -> Picture:
        subject, values = self.subject, self.form.values
        for name in ("strip", "title"):  # as far as they are typed
            box = self.form.fields[name].control
            values[name] = (box.text().strip() or None) if isinstance(box, QLineEdit) else values[name]
        chosen = {name: values[name] for name in subject.options if values[name] is not None}
        if not chosen.pop("titled", True):
            chosen["title"] = ""
        return self._exporter.picture({**subject.fixed, **chosen})

    # The preview

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def _redraw(self) -> None:
        self._delay.start()

    def _stop_preview(self) -> None:
        self._delay.stop()
        if self._job:
            self._job.stop()

    def _draw_preview(self) -> None:
        self._stop_preview()
        self.preview.setText(self.subject.words or "Drawing…")
        if self.subject.words:
            return
        picture, is_animation = self._picture(), self.formats.current == ANIMATION_SUFFIX
        ratio = self.devicePixelRatioF()
        room = self.preview.size() * ratio

        def draw(progress: OnProgress) -> QImage:
            figure = picture.still() if is_animation else picture.figure(progress)
            fit = min(room.width() / figure.bounds.width(), room.height() / figure.bounds.height(), ratio)
            height = max(1, int(fit * figure.bounds.height()))
            smooth = Qt.TransformationMode.SmoothTransformation
            image = figure.image(max(1, math.ceil(fit))).scaledToHeight(height, smooth)
            image.setDevicePixelRatio(ratio)
            return image

        def show(image: QImage) -> None:
            self.preview.setPixmap(QPixmap.fromImage(image))

        self._job = self._playback.start_job(draw, show, failed=self._complain)

    def _complain(self, problem: object) -> None:
        self._stop_preview()
        self.preview.setText(sentence(problem))

    # Saving and copying

    def _checked_picture(self) -> Picture | None:
        try:
            self.form.read()
            picture = self._picture()
            if picture.choices["strip"] is not None:
                strip_counts(picture.choices["strip"])
        except InputError as error:
            self._complain(error)
            return None
        return picture

    def _copy(self) -> None:
        if picture := self._checked_picture():
            self._exporter.copy(picture)
            super().accept()

    def accept(self) -> None:
        if not (picture := self._checked_picture()):
            return
        suffix, document = self.formats.current, self._exporter.workspace.document
        name = "-".join(filter(None, (document.stem, self.subject.key))) + suffix
        near, kind = self._kept.get("path", document.path), f"{suffix[1:].upper()} files"
        ask_to_save(self, near, "Export", kind, name, self.subject.suffixes, partial(self._write, picture))

    def _write(self, picture: Picture, path: Path) -> None:
        self._kept["path"] = path
        self._exporter.save(picture, path)
        super().accept()
