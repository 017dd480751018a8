"""A clustering tree as text."""

from typing import Any, NamedTuple

from whybox.data.conditions import Condition, value_text
from whybox.data.frames import plain


class Branch(NamedTuple):
    """A node of a tree. A tree is a list of them, with each parent before its children."""

    depth: int
    condition: Condition | None  # what leads here from the parent
    last: bool  # the second of two children
    leaf: int | None = None
    rows: int = 0
    label: Any = None  # a leaf's commonest reference label
    purity: float | None = None  # the share of its rows that have that label

    def facts(self) -> list[str]:
        """What there is to say of a leaf."""
        facts = [f"{self.rows:,} row{'s' * (self.rows != 1)}"]
        if self.purity is not None:
            percent = 100 if self.purity == 1 else min(round(100 * self.purity), 99)
            facts.append(f"{percent}% {value_text(plain(self.label))}")
        return facts


def tree_text(branches: list[Branch], agreement: float | None) -> str:
    leaves = [branch for branch in branches if branch.leaf is not None]
    title = f"{len(leaves)} cluster{'s' * (len(leaves) != 1)}"
    title += f" of {sum(leaf.rows for leaf in leaves):,} rows"
    if agreement is not None:
        title += f"; agreement with the labels (adjusted Rand index) {agreement:.3f}"
    lines, margins = [title], [""]
    for branch in branches[1:]:
        margin = margins[branch.depth - 1]
        margins[branch.depth :] = [margin + ("    " if branch.last else "│   ")]
        line = f"{margin}{'└── ' if branch.last else '├── '}{branch.condition}"
        if branch.leaf is not None:
            line += f": cluster {branch.leaf} ({', '.join(branch.facts())})"
        lines.append(line)
    return "\n".join(lines)
