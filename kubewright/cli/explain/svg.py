"""A diagram as an SVG file. Its rows need no layout engine."""

from collections.abc import Sequence
from math import ceil
from xml.etree.ElementTree import Element, SubElement, tostring

from .diagram import Box, Diagram

_WIDTH, _HEIGHT, _GAP, _HEADING, _ARROW, _LINE = 210, 84, 14, 30, 40, 17
_MOST_COLUMNS = 5
_INK = "#24292f"
_OUTSIDE, _MASTER, _POOL, _OTHER = "#fff8c5", "#ddf4ff", "#dafbe1", "#ffffff"


def as_svg(diagram: Diagram) -> str:
    columns = min(_MOST_COLUMNS, max(2, *(len(boxes) for _, boxes in diagram.subnets)))
    width = columns * (_WIDTH + _GAP) + 5 * _GAP
    middle, fills = width // 2, dict.fromkeys(diagram.masters, _MASTER) | dict.fromkeys(diagram.pools, _POOL)
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "13"})
    _add(svg, "rect", width="100%", height="100%", fill="#ffffff")

    _box(svg, diagram.entry, middle - _WIDTH // 2, _GAP, _OUTSIDE)
    top = _GAP + _HEIGHT + _ARROW
    vnet, y = _frame(svg, diagram.vnet, _GAP, top, width - 2 * _GAP, "#f6f8fa"), top + _HEADING
    _arrow(svg, middle, _GAP + _HEIGHT, y, "the API")
    for index, (title, boxes) in enumerate(diagram.subnets):
        if index:
            if boxes and index == 1:
                _arrow(svg, middle, y + _ARROW, y, "the API, by the internal load balancer")
            y += _ARROW if index == 1 else _GAP
        height = _HEADING + ceil(len(boxes) / columns) * (_HEIGHT + _GAP)
        _frame(svg, title, 2 * _GAP, y, width - 4 * _GAP, "#eaeef2").set("height", str(height))
        for place, box in enumerate(boxes):
            row, column = divmod(place, columns)
            corner = 3 * _GAP + column * (_WIDTH + _GAP), y + _HEADING + row * (_HEIGHT + _GAP)
            _box(svg, box, *corner, fills.get(box, _OTHER))
        y += height
    y += _GAP
    vnet.set("height", str(y - top))
    _arrow(svg, middle, y, y + _ARROW, "")
    _box(svg, diagram.egress, middle - _WIDTH // 2, y + _ARROW, _OUTSIDE)
    height = y + _ARROW + _HEIGHT + _GAP
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    return tostring(svg, encoding="unicode") + "\n"


def _add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    element = SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
    element.text = "".join(filter(str.isprintable, text))
    return element


def _frame(svg: Element, title: str, x: int, y: int, width: int, fill: str) -> Element:
    frame = _add(svg, "rect", x=x, y=y, width=width, rx=8, fill=fill, stroke="#8c959f")
    _add(svg, "text", title, x=x + _GAP, y=y + 20, fill=_INK, font_weight="bold")
    return frame


def _box(svg: Element, box: Box, x: int, y: int, fill: str) -> None:
    _add(svg, "rect", x=x, y=y, width=_WIDTH, height=_HEIGHT, rx=6, fill=fill, stroke=_INK)
    lines: Sequence[str] = (box.title, *box.lines)
    first = y + (_HEIGHT - _LINE * len(lines)) // 2 + 13
    for index, line in enumerate(lines):
        style = {"font_weight": "normal" if index else "bold", "text_anchor": "middle", "fill": _INK}
        _add(svg, "text", line, x=x + _WIDTH // 2, y=first + index * _LINE, **style)


def _arrow(svg: Element, x: int, start: int, end: int, label: str) -> None:
    back = end - 9 if end > start else end + 9
    _add(svg, "path", d=f"M{x} {start}V{back}M{x - 5} {back}H{x + 5}L{x} {end}Z", stroke=_INK, fill=_INK)
    _add(svg, "text", label, x=x + 12, y=min(start, end) + 25, fill=_INK, font_size=11)
