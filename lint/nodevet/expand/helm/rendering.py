"""Renders the templates of one installation, each by itself, so that none spoils another."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from nodevet.catalogue import KARPENTER
from nodevet.core.choices import Choices, explore
from nodevet.core.limits import StepLimit, UnreadableError
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.evaluate.gotemplate import Evaluator, Library, TemplateSyntaxError, settled
from nodevet.evaluate.gotemplate.operands import adopted, is_open
from nodevet.expand.chart_layout import NODE_OBJECT
from nodevet.expand.helm import signs
from nodevet.expand.helm.builtins import top_of
from nodevet.expand.helm.charts import Installation
from nodevet.expand.helm.values import Member, coalesced
from nodevet.expand.targets import Files

_SEPARATOR = re.compile(r"^(?P<dashes>---)\s*|\A\s+(?=[^\s-])", re.MULTILINE)


class Page(NamedTuple):
    """A template of one of the installation's charts."""

    name: str  # as Helm has it: `parent/charts/child/templates/pool.yaml`
    file: SourceFile
    member: Member

    @property
    def is_helper(self) -> bool:
        return names.name_of(self.name).startswith("_")


class Output(NamedTuple):
    """What a template renders with its undecided conditions decided one way."""

    text: Text
    evaluator: Evaluator


class Renderer:
    def __init__(self, files: Files, user: Installation) -> None:
        self.user = user
        self.top = coalesced(user.chart, user.values)
        self._files = files
        self._versions = files.versions(user.chart.span.path, user.span.path)
        # Helm's order, in which the definitions of a parent replace those of its subcharts.
        self.pages = sorted(self._pages(), key=lambda p: (p.name.count("/"), p.name), reverse=True)
        self.library = Library({page.name: page.file for page in self.pages})
        self.is_partial = bool(user.release and user.release.partial) or any(
            map(is_open, self.top.values.walk())
        )
        self._shared_values: dict[bool, Value] = {}

    def _pages(self) -> Iterator[Page]:
        for member in self.top.walk():
            for name, file in member.chart.templates.items():
                page = Page(posixpath.join(self._base(member), name), file, member)
                if page.is_helper or not member.chart.is_library:
                    yield page

    def _base(self, member: Member) -> str:
        return "/charts/".join((self.user.chart.name, *member.keys))

    def outputs(self, page: Page, *, more_values: bool, forced: bool = False) -> list[Output]:
        """Raises `TemplateSyntaxError` and `UnreadableError`.

        If `forced`, the arms that hold node objects are entered although they are switched off.
        """
        step_limit = StepLimit("rendering it")
        limit_before = StepLimit("preparing it")  # for those that change the values
        wanted = self._holds_node_object if forced else None

        def run(choices: Choices) -> Output:
            values = self._values(more_values)
            for earlier in self._changing_values_before(page):
                with suppress(TemplateSyntaxError, UnreadableError):
                    evaluator = Evaluator(self.library, choices, limit_before)
                    self._render(earlier, evaluator, values)
            evaluator = Evaluator(
                self.library, choices, step_limit, more_values=more_values, wanted=wanted
            )
            return Output(
                _as_helm_splits(settled(self._render(page, evaluator, values))), evaluator
            )

        return explore(run)

    def _render(self, page: Page, evaluator: Evaluator, values: Value) -> Text:
        top = top_of(page.member, values, self.user, self._versions, self._files)
        about = {"Name": page.name, "BasePath": f"{self._base(page.member)}/templates"}
        top.entries["Template"] = located(dict(about), Text.of(page.file)[:0])
        return evaluator.render(self.library.file(page.name), top)

    def _values(self, more_values: bool) -> Value:
        """Return values that no other template has changed."""
        if self._mutates or more_values not in self._shared_values:
            self._shared_values[more_values] = adopted(self.top.values, open_maps=more_values)
        return self._shared_values[more_values]

    @cached_property
    def _mutates(self) -> bool:
        return any(signs.MUTATION.search(page.file.content) for page in self.pages)

    @cached_property
    def _changing_values(self) -> list[tuple[int, Page]]:
        pages = ((index, page) for index, page in enumerate(self.pages) if not page.is_helper)
        return [pair for pair in pages if signs.VALUES_MUTATION.search(pair[1].file.content)]

    def _changing_values_before(self, page: Page) -> list[Page]:
        position = self._changing_values and self.pages.index(page)
        return [
            earlier for index, earlier in self._changing_values if position and index < position
        ]

    def may_bear_on_nodes(self, page: Page) -> bool:
        content = page.file.content
        is_release = KARPENTER in content and signs.RELEASE_OBJECT.search(content)
        return bool(is_release or signs.NODE_API.search(content)) or self._holds_node_object(
            content
        )

    def _holds_node_object(self, source: str) -> bool:
        return _holds(source, self._node_definitions)

    @cached_property
    def _node_definitions(self) -> list[str]:
        sources = {name: one.source.value for name, one in self.library.defined.items()}
        direct = [name for name, source in sources.items() if _holds(source, [])]
        return [name for name, source in sources.items() if _holds(source, direct)]


def _as_helm_splits(text: Text) -> Text:
    """Helm trims each document, so `---apiVersion` and an indented first line both work."""
    text = text.sub(_SEPARATOR, lambda found: "---\n" if found["dashes"] else "")
    return text if text.value.endswith("\n") else text + "\n"


def _holds(source: str, definitions: list[str]) -> bool:
    is_included = any(f'"{name}"' in source for name in definitions)
    return is_included or NODE_OBJECT.search(source) is not None
