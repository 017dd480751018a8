"""A clustering tree as a diagram, which reads from left to right."""

from typing import Any

from whybox.clustering.text import Branch
from whybox.display.style import GREY, PALETTE, panels, styled

_CHARACTER, _LINE, _MOST_INCHES = 0.075, 0.42, 200


@styled()
def tree_diagram(branches: list[Branch], ax: Any = None) -> Any:
    """Each branch is as long as its condition, in characters, and each leaf has a line."""
    ends, parents, above = [1.0], [0], [0]
    for index, branch in enumerate(branches[1:], start=1):
        parents.append(above[branch.depth - 1])
        above[branch.depth :] = [index]
        ends.append(ends[parents[index]] + len(str(branch.condition)) + 3)
    heights = [float(branch.leaf or 0) for branch in branches]
    for index in range(len(branches) - 1, 0, -1):
        heights[parents[index]] += heights[index] / 2

    captions = {
        index: f" cluster {branch.leaf}: {', '.join(branch.facts())}"
        for index, branch in enumerate(branches)
        if branch.leaf is not None
    }
    width = max(ends[index] + len(caption) + 2 for index, caption in captions.items())
    if ax is None:
        inches = width * _CHARACTER + 0.2, len(captions) * _LINE + 0.3
        ax = panels(1, 1, (min(inches[0], _MOST_INCHES), min(inches[1], _MOST_INCHES)))[1][0, 0]
    for branch, parent, end, height in list(zip(branches, parents, ends, heights, strict=True))[1:]:
        start = ends[parent]
        ax.plot([start, start, end], [heights[parent], height, height], color=GREY, linewidth=1)
        ax.annotate(
            str(branch.condition), (start, height), xytext=(5, 4), textcoords="offset points"
        )
    for leaf, (index, caption) in enumerate(captions.items()):
        ax.plot(ends[index], leaf, "o", color=PALETTE[leaf % len(PALETTE)])
        ax.text(ends[index] + 0.7, leaf, caption, va="center")
    ax.set(xlim=(0, width), ylim=(len(captions) - 0.5, -0.7))
    ax.set_axis_off()
    return ax.figure
