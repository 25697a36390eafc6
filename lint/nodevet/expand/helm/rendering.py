"""Renders the templates of one installation, each by itself, so that none spoils another."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from copy import copy
from functools import cache, cached_property
from typing import NamedTuple

from nodevet.core.choices import Choices, explore
from nodevet.core.limits import StepLimit, UnreadableError
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.evaluate.gotemplate import Evaluator, TemplateSyntaxError, settled
from nodevet.evaluate.gotemplate.operands import adopted, comparable, is_open
from nodevet.expand.helm.builtins import top_of
from nodevet.expand.helm.charts import Installation
from nodevet.expand.helm.outlines import Path
from nodevet.expand.helm.pages import Page, Pages
from nodevet.expand.helm.values import coalesced
from nodevet.expand.targets import Files

_SEPARATOR = re.compile(r"^(?P<dashes>---)\s*|\A\s+(?=[^\s-])", re.MULTILINE)


class Output(NamedTuple):
    """What a template renders with its undecided conditions decided one way."""

    text: Text
    evaluator: Evaluator


class Renderer:
    def __init__(self, files: Files, user: Installation) -> None:
        self.user = user
        self.top = top = coalesced(user.chart, user.values)
        self.pages = Pages(files, top)
        self._files = files
        self._versions = files.versions(user.chart.span.path, user.span.path)
        self._given = cache(lambda more_values: adopted(top.values, open_maps=more_values))
        # By a template and the values that it found: its answers, and the values that it left.
        self._changed: dict[tuple[str, Value], list[tuple[Choices, Value]]] = defaultdict(list)

    @cached_property
    def is_partial(self) -> bool:
        release = self.user.release
        return bool(release and release.partial) or any(map(is_open, self.top.values.walk()))

    def outputs(self, page: Page, *, more_values: bool, forced: bool = False) -> list[Output]:
        """Raises `TemplateSyntaxError` and `UnreadableError`.

        If `forced`, the arms that hold node objects are entered although they are switched off.
        """
        step_limit, library = StepLimit("rendering it"), self.pages.definitions.library
        wanted = self.pages.writes_node_object if forced else None
        changers = self.pages.changing_values_before(page)

        def run(choices: Choices) -> Output:
            values = self._given(more_values)
            for earlier, matters in changers:
                values = self._after(earlier, values, choices if matters else Choices())
            evaluator = Evaluator(
                library, choices, step_limit, more_values=more_values, wanted=wanted
            )
            text = self._render(page, evaluator, self._own_copy(page, values))
            return Output(_as_helm_splits(settled(text)), evaluator)

        return explore(run)

    def _after(self, page: Page, values: Value, choices: Choices) -> Value:
        """Return the values as a template leaves them. It runs once for each set of answers."""
        runs = self._changed[page.name, values]
        for own, changed in runs:
            if all(choices.decide(question) == answer for question, answer in own.asked.items()):
                return changed
        own, changed = copy(choices), self._own_copy(page, values)
        own.asked = {}
        with suppress(TemplateSyntaxError, UnreadableError):
            library, step_limit = self.pages.definitions.library, StepLimit("rendering it")
            self._render(page, Evaluator(library, own, step_limit), changed)
        choices.asked |= own.asked
        runs.append((own, changed))
        return changed

    def _render(self, page: Page, evaluator: Evaluator, values: Value) -> Text:
        """A template that passes a limit does so once, however many releases give it the same."""
        runaways = self.pages.definitions.runaways
        if page.name in runaways and (reason := runaways[page.name].get(self._input_of(page))):
            raise UnreadableError(reason)
        top = top_of(page.member, values, self.user, self._versions, self._files)
        about = {"Name": page.name, "BasePath": f"{self.pages.base_of(page.member)}/templates"}
        top.entries["Template"] = located(dict(about), Text.of(page.file)[:0])
        try:
            return evaluator.render(evaluator.library.file(page.name), top)
        except UnreadableError as error:
            if not evaluator.solver.guesses:
                runaways.setdefault(page.name, {})[self._input_of(page)] = str(error)
            raise

    def _input_of(self, page: Page) -> object:
        reach, release = self.pages.reach_of(page), self.user.release
        named = release and any("Release" in text for text in reach.texts) and release.name
        read = (comparable(self.top.values.get(*path)) for path in sorted(reach.reads))
        return named, self._versions, *read

    def _own_copy(self, page: Page, values: Value) -> Value:
        """A template can change only what it reads."""
        if self._files.is_exhaustive:
            return _copied(values, {()}, {})
        reach = self.pages.reach_of(page)
        return _copied(values, {*reach.reads}, {}) if reach.writes else values


def _copied(node: Value, paths: set[Path], copies: dict[Value, Value]) -> Value:
    """Copy the maps along and below some paths. One that was set in two places stays one."""
    if isinstance(node, Sequence):
        return node.with_items([_copied(item, paths, copies) for item in node.items])
    if node in copies or not isinstance(node, Mapping):
        return copies.get(node, node)
    made = node.with_entries(entries := dict(node.entries))
    if is_whole := () in paths:
        copies[node] = made
    for key in entries.keys() if is_whole else entries.keys() & {path[0] for path in paths}:
        below = paths if is_whole else {path[1:] for path in paths if path[0] == key}
        entries[key] = _copied(entries[key], below, copies)
    return made


def _as_helm_splits(text: Text) -> Text:
    """Helm trims each document, so `---apiVersion` and an indented first line both work."""
    text = text.sub(_SEPARATOR, lambda found: "---\n" if found["dashes"] else "")
    return text if text.value.endswith("\n") else text + "\n"
