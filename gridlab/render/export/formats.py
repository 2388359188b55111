"""Writing a figure as PNG, SVG or PDF."""

import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gridlab.errors import unknown
from gridlab.formats.disk import replacing
from gridlab.render.export.figure import Figure
from gridlab.render.export_options import FIGURE_FORMATS
from gridlab.render.grid.colour_scales import Pixels

_SCREEN_DPI = 96
_GROUP = re.compile(
    r"(?P<clip><g clip-path=[^<>]*>)?\s*"
    r"<g (?P<state>[^<>]*)>(?P<content>[^<]*(?:<(?!/?g\b)[^<]*)*)</g>\s*(?(clip)</g>\s*)"
)
_FONT = re.compile(r'\s*font-[a-z]+="[^"]*"')
_FAMILY = re.compile(r'(font-family="[^"]*)"')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def save_figure(figure: Figure, path: Path, scale: float, progress: Callable[[float], None]) -> None:
    """Write a figure in the one of FIGURE_FORMATS that the extension names. `scale` is a PNG's."""
    with replacing(path) as temporary:
        match path.suffix.lower():
            case ".svg":
                temporary.write_bytes(svg_of(figure))
            case ".pdf":
                temporary.write_bytes(pdf_of(figure))
            case ".png":
                pillow_image(figure.pixels(scale)).save(temporary, "PNG", dpi=(scale * _SCREEN_DPI,) * 2)
            case other:
                raise unknown("format", other, FIGURE_FORMATS)
        progress(1.0)  # the last chance to cancel


def pillow_image(pixels: Pixels) -> Image.Image:
    return Image.frombytes("RGB", pixels.shape[::-1], pixels.data, "raw", "BGRX")


def svg_of(figure: Figure) -> bytes:
    buffer, size = QBuffer(), figure.bounds.size().toSize()
    writer = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the other version can't clip
    writer.setOutputDevice(buffer)
    writer.setResolution(_SCREEN_DPI)
    writer.setSize(size)
    writer.setViewBox(QRectF(0, 0, size.width(), size.height()))
    writer.setTitle(_NOT_XML.sub("", figure.title))
    writer.setDescription("Made with gridlab")
    _draw_vectors(figure, writer)
    return _tidy(bytes(buffer.data().data()).decode()).encode()


def _tidy(svg: str) -> str:
    """Qt's SVG without the empty groups, fonts and clips that it writes at each change of state."""
    parts = [svg[: next(_GROUP.finditer(svg)).start()]]
    for clip, alike in groupby(_GROUP.finditer(svg), lambda group: group["clip"]):
        body = "".join(map(_tidy_group, alike))
        parts.append(f"{clip}\n{body}</g>\n" if clip and body else body)
    return "".join([*parts, svg[svg.rindex("</g>") :]])


def _tidy_group(group: re.Match[str]) -> str:
    if not (content := group["content"].strip()):
        return ""
    if "<text" in content:  # the reader's computer may lack the typeface
        content = _FAMILY.sub(r'\1, Helvetica, Arial, sans-serif"', _NOT_XML.sub("", content))
    return f"<g {_FONT.sub('', group['state']).strip()}>{content}</g>\n"


def pdf_of(figure: Figure) -> bytes:
    """A PDF in which a pixel of the figure is a point of the page."""
    buffer = QBuffer()
    _draw_vectors(figure, pdf_writer(buffer, figure.bounds.size(), figure.title))
    return bytes(buffer.data().data())


def pdf_writer(buffer: QBuffer, page: QSizeF, title: str) -> QPdfWriter:
    """A writer of pages without margins, whose size and coordinates are in points."""
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, exact = QPdfWriter(buffer), QPageSize.SizeMatchPolicy.ExactMatch
    writer.setResolution(72)
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Point, "", exact))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator("gridlab")
    return writer


def _draw_vectors(figure: Figure, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        figure.draw(painter, True)
