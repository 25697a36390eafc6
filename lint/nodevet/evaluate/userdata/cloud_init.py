"""Runs the parts of user data on paper, in cloud-init's order."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.core.text import HOLE, Text
from nodevet.core.values import Sequence, Value
from nodevet.evaluate.userdata.effects import Change, CloudConfig, Effects, Write
from nodevet.evaluate.userdata.formats import Format
from nodevet.evaluate.userdata.payloads import Part
from nodevet.read.encodings import from_base64
from nodevet.read.placeholders import with_holes
from nodevet.read.yaml import read_yaml

if TYPE_CHECKING:
    from nodevet.evaluate.userdata.interpreter import Interpreter


class CloudInit:
    def __init__(self, effects: Effects) -> None:
        self.configs: list[CloudConfig] = []
        self._effects = effects
        self._size = 0

    def run(self, parts: list[Part]) -> None:
        """Boothooks and `bootcmd` come first, then files and packages, then scripts."""
        self._size = sum(len(part.text) for part in parts)
        configs = {part: self._read(part) for part in parts if part.format is Format.CLOUD_CONFIG}
        for part in parts:
            if part in configs:
                self._run_entries(part, configs[part].get("bootcmd"))
            elif part.format is Format.SHELL and part.is_boothook:
                self._run_script(part, part.text)
        for root in configs.values():
            for entry in root.get("write_files").items:
                self._write_file(entry)
        self.configs = [CloudConfig(root, self._effects.next_order()) for root in configs.values()]
        for part in parts:
            if part in configs:
                self._run_entries(part, configs[part].get("runcmd"))
            elif part.format is Format.SHELL and not part.is_boothook:
                self._run_script(part, part.text)

    @cached_property
    def _shell(self) -> Interpreter:
        from nodevet.evaluate.userdata.interpreter import Interpreter

        return Interpreter(self._effects, self._size)

    def _read(self, part: Part) -> Value:
        stream = read_yaml(part.text)
        for problem in stream.failures:
            self._effects.unread.append((Text.at("", problem.span), problem.cause))
        return stream.first

    def _run_script(self, part: Part, code: Text) -> None:
        self._shell.run_part(part, with_holes(code, in_shell=True))

    def _run_entries(self, part: Part, entries: Value) -> None:
        """cloud-init joins the entries into one script, so an `if` may span several."""
        lines = [_line_of(entry) for entry in entries.items]
        if lines:
            self._run_script(part, Text.join(lines, "\n"))

    def _write_file(self, entry: Value) -> None:
        path, content = entry.get("path").text, entry.get("content").text
        if path is None:
            return
        if content and any(mark in (entry.get("encoding").string or "") for mark in ("64", "gz")):
            content = from_base64(content)
        change = Change.APPEND if entry.get("append").boolean else Change.REPLACE
        content = content and with_holes(content, in_shell=True)
        order = self._effects.next_order()
        self._effects.record(Write(with_holes(path).value, change, content, path, order))


def _line_of(entry: Value) -> Text:
    if not isinstance(entry, Sequence):
        return entry.text or entry.source[entry.start : entry.start].becomes(HOLE)
    words = [_quoted(_line_of(item)) for item in entry.items]
    return Text.join(words or [entry.source[entry.start : entry.start]], " ")


def _quoted(word: Text) -> Text:
    if word.value.replace("-", "").isalnum():
        return word
    return "'" + Text.join(word.split("'"), "'\\''") + "'"
