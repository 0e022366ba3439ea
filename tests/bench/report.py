"""What the benchmark programs share: picking rows by name, and printing a Markdown table."""

import sys
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch


def pick(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The names that match a shell pattern; all of them if there is no pattern."""
    names = list(names)
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in names):
            sys.exit(f"nothing is called {pattern}; choose from {' '.join(names)}")
    return [name for name in names if any(fnmatch(name, p) for p in patterns or ["*"])]


class Table:
    """Prints each row as it comes, since a row can take minutes."""

    def __init__(self, widths: dict[str, int]) -> None:
        self.widths = [max(width, len(title)) for title, width in widths.items()]
        self.row(*widths)
        self.row(*("-" * width for width in self.widths))

    def row(self, *cells: str) -> None:
        padded = (cell.ljust(width) for cell, width in zip(cells, self.widths, strict=True))
        print("| " + " | ".join(padded) + " |", flush=True)
