"""Unit files and `system.conf`, read as systemd reads them: what it takes, and what it skips."""

import math
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from nodevet.core.facts import bundled_json
from nodevet.core.limits import SCAN_LIMIT
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.wording import closest
from nodevet.read.placeholders import has_placeholder

UNIT_SECTIONS = ("Unit", "Service", "Install")
MANAGER_SECTIONS = ("Manager",)

_TRUE, _FALSE = ("1", "yes", "y", "true", "t", "on"), ("0", "no", "n", "false", "f", "off")
_INTEGER = regex(r"\+?(?:0[xX][0-9a-fA-F]{1,16}|0[0-7]{0,21}|[1-9][0-9]{0,19})")
_SIZE = regex(r"(?:\+?[0-9]++(?:\.[0-9]*)? *[KMGTPEB]? *)+")
_SIZE_TERM = regex(r"([0-9]{1,20}(?:\.[0-9]{0,20})?) *([KMGTPE]?)")
_PERCENT = regex(r"([0-9]{1,3}(?:\.[0-9]{1,2})?)%")
_CONTROLLERS = regex(r"(?:(?:cpu|cpuacct|cpuset|io|blkio|memory|devices|pids|bpf-[a-z-]+) *)*")


class Skip(Enum):
    NO_SECTION = auto()
    SECTION_CASE = auto()
    WRONG_SECTION = auto()
    MISSPELT = auto()
    BAD_VALUE = auto()


class Setting(NamedTuple):
    key: Text
    value: Text
    line: Text

    @property
    def known(self) -> bool:
        return not has_placeholder(self.value.value)


class Skipped(NamedTuple):
    why: Skip
    text: Text  # the key, the section's name, or for a bad value the whole line
    intended: str  # the key or section that would work


class UnitText(NamedTuple):
    settings: list[Setting]  # those that take effect
    skipped: list[Skipped]
    main_header: Text | None  # `[Service]`
    has_gaps: bool  # a placeholder may stand for more lines


def read_unit(text: Text, sections: tuple[str, ...], *, is_whole: bool = True) -> UnitText:
    """If it is not `is_whole`, it continues a file of the image, in whichever section."""
    settings: list[Setting] = []
    skipped: list[Skipped] = []
    header, has_gaps = None, False
    section: str | None = "" if is_whole else None
    for line in _logical_lines(text):
        SCAN_LIMIT.spend(100, 1000)
        key, value = line.partition("=")
        if has_placeholder(key.value):
            has_gaps, section = True, section or None
        elif line.value.startswith("[") and line.value.endswith("]"):
            section = line.value[1:-1]
            header = header or (line if section == "Service" else None)
            meant = next((one for one in sections if one.lower() == section.lower()), section)
            skipped += [Skipped(Skip.SECTION_CASE, line[1:-1], meant)] if meant != section else []
        elif value is not None and section in (*sections, "", None):
            setting = Setting(key.strip(), value.strip(), line)
            fault = _fault(setting, section, sections)
            skipped += [fault] if fault else []
            settings += [] if fault else [setting]
    return UnitText(settings, skipped, header, has_gaps)


def soft_limit(value: str) -> float | None:
    """Return the soft value of a valid limit or `TasksMax`; None for a percentage."""
    return _count(value.partition(":")[0])


def is_false(value: str) -> bool:
    return value.lower() in _FALSE


def _logical_lines(text: Text) -> Iterator[Text]:
    pending: list[Text] = []
    for line in text.split("\n"):
        if line.value.lstrip()[:1] in ("#", ";"):
            continue
        continues = (len(line) - len(line.value.rstrip("\\"))) % 2 == 1
        pending.append(line[:-1] if continues else line)
        if not continues:
            yield Text.join(pending, " ").strip()
            pending = []
    if pending:
        yield Text.join(pending, " ").strip()


def _fault(setting: Setting, section: str | None, sections: tuple[str, ...]) -> Skipped | None:
    key = setting.key.value
    homes = _homes(sections)
    if section == "":
        return Skipped(Skip.NO_SECTION, setting.key, homes.get(key, [sections[-2:][0]])[0])
    if key not in homes:
        is_real = key.startswith("X-") or key in bundled_json("facts/systemd.json")["lookalikes"]
        meant = None if is_real else closest(key, homes, within=1)
        return Skipped(Skip.MISSPELT, setting.key, meant) if meant else None
    if section and section not in homes[key]:
        return Skipped(Skip.WRONG_SECTION, setting.key, homes[key][0])
    if setting.known and not _is_valid(key.removeprefix("Default"), setting.value.value):
        return Skipped(Skip.BAD_VALUE, setting.line, key)
    return None


@cache
def _homes(sections: tuple[str, ...]) -> dict[str, list[str]]:
    keys = bundled_json("facts/systemd.json")["keys"]
    return {k: [one for one in sections if k in keys[one]] for s in sections for k in keys[s]}


def _is_valid(key: str, value: str) -> bool:
    if key in ("LimitNOFILE", "LimitNPROC", "LimitMEMLOCK", "LimitCORE"):
        read = _count if key in ("LimitNOFILE", "LimitNPROC") else _size
        bounds = [read(bound) for bound in value.split(":")]
        valid = [bound for bound in bounds if bound is not None]
        return len(valid) == len(bounds) <= 2 and valid[0] <= valid[-1]
    if key == "TasksMax":
        percent = _PERCENT.fullmatch(value)
        return float(percent[1]) <= 100 if percent else not value or bool(_count(value))
    if key == "OOMScoreAdjust":
        size = _count(value.removeprefix("-"))
        return not value or (size is not None and size <= 1000)
    if key == "KillMode":
        return value in ("", *bundled_json("facts/systemd.json")["kill_modes"])
    if key == "Delegate":
        return value.lower() in _TRUE + _FALSE or _CONTROLLERS.fullmatch(value) is not None
    return True


def _count(written: str) -> float | None:
    if written == "infinity":
        return math.inf
    if not _INTEGER.fullmatch(written):
        return None
    digits = written.removeprefix("+")
    number = int(digits, 8) if digits[0] == "0" and digits.isdigit() else int(digits, 0)
    return number if number < 2**64 - 1 else None


def _size(written: str) -> float | None:
    if written == "infinity":
        return math.inf
    if len(written) > 24 or not _SIZE.fullmatch(written):
        return None
    terms = _SIZE_TERM.findall(written)
    return sum(float(size) * 1024.0 ** " KMGTPE".index(unit or " ") for size, unit in terms)
