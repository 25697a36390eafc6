"""Draws a week of disruption windows: a line for each day, and a cell for each half hour."""

from collections.abc import Sequence
from string import ascii_lowercase

from nodevet.core.records import NamedTuple
from nodevet.resolve.disruption.cron import DAY, WEEK, WEEKDAYS
from nodevet.resolve.nodes.timing import Period

_CELL = 30
_CELLS_A_DAY = DAY // _CELL
_HOURS_A_MARK = 3
_LEVELS = f"#=+-{ascii_lowercase}"  # from the most nodes to the fewest
_BLOCKED, _MIXED = ".", "/"
_SHADES = str.maketrans("#=+-.", "█▓▒░·")


class Grid(NamedTuple):
    cells: str  # from Sunday 00:00 UTC
    legend: tuple[tuple[str, str], ...]

    def lines(self, encoding: str) -> list[str]:
        shades = _SHADES if "█▓▒░·".encode(encoding, errors="ignore").decode(encoding)[4:] else {}
        width = _HOURS_A_MARK * 60 // _CELL
        hours = "".join(f"{hour:02}".ljust(width) for hour in range(0, 24, _HOURS_A_MARK))
        lines = [f"UTC {hours}".rstrip()]
        for day in (*range(1, 7), 0):
            cells = self.cells[day * _CELLS_A_DAY : (day + 1) * _CELLS_A_DAY]
            lines.append(f"{WEEKDAYS[day].title()} {cells.translate(shades)}")
        keys = (f"{symbol.translate(shades)} {meaning}" for symbol, meaning in self.legend)
        return [*lines, "    " + "   ".join(keys)]


def grid_of(periods: Sequence[Period]) -> Grid:
    most_first = sorted(periods, key=lambda one: -one.allowance.of(100))
    levels = dict.fromkeys(one.nodes for one in most_first if not one.is_blocked)
    symbols = dict(zip(levels, _LEVELS, strict=False))
    cells = [""] * (WEEK // _CELL)
    for period in periods:
        symbol = _BLOCKED if period.is_blocked else symbols.get(period.nodes, _MIXED)
        for cell in range(period.start // _CELL, (period.end - 1) // _CELL + 1):
            cells[cell] = symbol if cells[cell] in ("", symbol) else _MIXED
    legend = {symbol: f"{nodes} at once" for nodes, symbol in symbols.items()}
    legend |= {_BLOCKED: "none", _MIXED: "changes within the half hour"}
    return Grid("".join(cells), tuple(pair for pair in legend.items() if pair[0] in cells))
