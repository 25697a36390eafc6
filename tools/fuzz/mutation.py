"""Damages a project word by word and line by line, so that most of it still parses."""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random

from tools.fuzz.projects import Files
from tools.fuzz.targets import Target

_TOKEN = re.compile(r"[\w-]+|[ \t]+|.", re.DOTALL)
_VALUE = re.compile(r'(?<=[:=] )[^\n,}\]]+|"[^"\n]*"|\b\d+\b|(?<=[ (])(?:\.|local\.|var\.)[\w.]*')
_MARKS = (
    *"{}[]()<>|&*!?:;,.#$%@`'\"\\/=+-~\n\t ",
    *("{{", "}}", "${", "%{", "$(", "<<", ": ", "- ", "\n---\n", "\\\n", "&a ", "<<: *a\n"),
    *("é", "²", "\u0663", "\u0130", "\x85", "\u2028", "\ufeff", "\U0001f600", "\x1b", "\x0c"),
    *("\\ud800", "\\x00", "\\U00110000", "!!binary ", "!!int ", "!!float ", "!Sub "),
)
_VALUES = (
    *("", '""', "null", "nil", "true", "[]", "{}", "[[]]", "[null]", "{a: 1}", "{a = 1}", "*a"),
    *("0", "-1", "0.5", "1e999", "1e99999999", ".nan", ".inf", "0x", "08", "9" * 20, "9" * 4400),
    *("999999999", "-999999999", '"-1"', '"²"', '"\u0663"', '"%"', '"("', '"\\ud800"', '"\\u0000"'),
    *("${X}", "{{ .X }}", "var.x", "(list)", "(dict)", "..", "/", "9999-99-99", "99999999999h"),
)


class Mutator:
    def __init__(self, target: Target, seeds: Sequence[Files]) -> None:
        self._target = target
        self._seeds = seeds
        self._words = target.words()
        texts = [files[path] for files in seeds for path in target.paths_in(files)]
        self._lines = sorted({line for text in texts for line in text.splitlines()})

    def mutated(self, files: Files, random: Random) -> Files:
        if not self._target.paths_in(files):
            files = random.choice(self._seeds)
        files, paths = dict(files), self._target.paths_in(files)
        for _ in range(random.choice((1, 1, 2, 3, 6))):
            path = random.choice(paths)
            change = random.choice((self._in_value, self._in_value, self._in_token, self._in_line))
            files[path] = change(files[path], random)
        return files

    def _in_value(self, text: str, random: Random) -> str:
        values = list(_VALUE.finditer(text))
        if not values:
            return self._in_token(text, random)
        old, word = random.choice(values), random.choice(self._words)
        new = random.choice((*random.choices(_VALUES, k=3), random.choice(values)[0], f'"{word}"'))
        return text[: old.start()] + new + text[old.end() :]

    def _in_token(self, text: str, random: Random) -> str:
        tokens = _TOKEN.findall(text) or [""]
        new = random.choice(random.choice((_MARKS, _MARKS, _VALUES, self._words, tokens)))
        at = random.randrange(len(tokens))
        tokens[at : at + random.choice((0, 1, 1, 3))] = [
            new * random.choice((0, *[1] * 12, 2, 150))
        ]
        return "".join(tokens)

    def _in_line(self, text: str, random: Random) -> str:
        lines = text.split("\n")
        at = random.randrange(len(lines))
        margin = " " * (len(lines[at]) - len(lines[at].lstrip()))
        other = random.choice(random.choice((lines, self._lines)))
        new = random.choice(([], [other], [margin + other.lstrip()], [f"  {lines[at]}"]))
        lines[at : at + random.choice((0, 0, 1, 1, 4))] = new
        return "\n".join(lines)
