"""A boundary or a placed row, as text and as HTML for a notebook."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from whybox.data.conditions import name_text, value_text
from whybox.data.frames import Value, plain

if TYPE_CHECKING:
    from whybox.geometry.boundary import Boundary
    from whybox.geometry.placement import Placement

_Parts = tuple[list[str], list[Any], list[str]]  # lines, a table, and more lines


def placement_text(placement: Placement) -> str:
    return _text(*_placement_parts(placement))


def placement_html(placement: Placement) -> str:
    return _html(*_placement_parts(placement))


def boundary_text(boundary: Boundary) -> str:
    return _text(*_boundary_parts(boundary))


def boundary_html(boundary: Boundary) -> str:
    return _html(*_boundary_parts(boundary))


def measure_lines(placement: Placement) -> list[str]:
    covered, size = round(placement.coverage * placement.sample_size), placement.sample_size
    lines = [
        f"Covers none of {size:,} fresh points, so agreement is undefined."
        if placement.agreement is None
        else f"Covers {_percent(placement.coverage)} of {size:,} fresh points; "
        f"the model agrees on {_percent(placement.agreement)} of those {covered:,}."
    ]
    if placement.base_rate is not None:
        lines.append(f"Base rate: {_percent(placement.base_rate)} of all points have this class.")
        if not placement.informative:
            lines.append("Taken together, the inequalities add little or nothing to the base rate.")
    return lines


def _placement_parts(placement: Placement) -> _Parts:
    above = [f"{placement.kind.capitalize()} of a row predicted {value_text(placement.prediction)}"]
    below = measure_lines(placement)
    if placement.plane:
        above, below = (
            [*above, f"  {placement.plane}", *below, "Moving one coordinate at a time:"],
            [],
        )
    rows = [
        (f"{extent.weight:.3f}", str(extent.interval), _row_value(extent))
        for extent in placement.extents
        if extent.bounded
    ]
    if free := [name_text(e.interval.feature) for e in placement.extents if not e.bounded]:
        below.insert(0, f"No boundary within the data's range: {', '.join(free)}.")
    table = [("weight", "inequality", "row"), *rows] if rows else []
    return above, table, [*below, *_fixed(placement.fixed), *placement.notes]


def _row_value(extent: Any) -> str:
    """Short, unless rounding would move it out of its interval."""
    short = float(f"{extent.value:.6g}")
    near = extent.interval.holds(short) and abs(extent.value) < 1e6
    return value_text(short if near else extent.value)


def _boundary_parts(boundary: Boundary) -> _Parts:
    title = (
        f"Decision boundary: {len(boundary.points):,} of {len(boundary.sample):,} synthetic points "
        f"have another class within {boundary.epsilon:.3g} standard deviations."
    )
    classes = pd.Series(boundary.on_boundary).groupby(boundary.labels)
    rows = [(value_text(plain(c)), f"{len(on):,}", f"{on.sum():,}") for c, on in classes]
    return [title], [("class", "points", "on the boundary"), *rows], _fixed(boundary.fixed)


def _fixed(fixed: dict[Any, Value]) -> list[str]:
    held = ", ".join(f"{name_text(name)} = {value_text(value)}" for name, value in fixed.items())
    return [f"Held fixed: {held}."] if fixed else []


def _percent(share: float) -> str:
    """Only all reads as 100%, and only none as 0%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.0001), 0.9999):.2%}"


def _text(above: list[str], table: list[tuple[str, ...]], below: list[str]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    rows = [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in table]
    return "\n".join([*above, *rows, *below])


def _html(above: list[str], table: list[tuple[str, ...]], below: list[str]) -> str:
    def paragraphs(lines: list[str]) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in lines)

    def row(cells: tuple[str, ...], tag: str) -> str:
        return "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)

    rows = "".join(f"<tr>{row(r, 'td' if i else 'th')}</tr>" for i, r in enumerate(table))
    title = f"<p><strong>{escape(above[0])}</strong></p>"
    return f"<div>{title}{paragraphs(above[1:])}<table>{rows}</table>{paragraphs(below)}</div>"
