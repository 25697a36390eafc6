"""Renders the templates of one installation, each by itself, so that none spoils another."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import cache, cached_property, partial

from nodevet.catalogue import EVERY_OBJECT, NODES
from nodevet.core.choices import MAX_ALTERNATIVES, Choices, explore
from nodevet.core.limits import StepLimit, UnreadableError
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.evaluate.gotemplate import Evaluator, TemplateSyntaxError, settled
from nodevet.evaluate.gotemplate.marks import BLANK, with_blanks_printed
from nodevet.evaluate.gotemplate.operands import adopted, comparable
from nodevet.expand.helm.builtins import top_of
from nodevet.expand.helm.charts import Dependency, Installation
from nodevet.expand.helm.outlines import Outline, Path
from nodevet.expand.helm.pages import Page, Pages
from nodevet.expand.helm.typos import has_typo
from nodevet.expand.helm.values import Member, coalesced
from nodevet.expand.targets import Files
from nodevet.read.yaml import YamlStream, read_yaml

_SEPARATOR = re.compile(r"^(?P<dashes>---)\s*|\A\s+(?=[^\s-])", re.MULTILINE)
_MOST_FOR_WORKLOADS = 8  # passes over a template: they are many, and rules ask little of them


class Output:
    """What a template renders with its undecided conditions decided one way."""

    def __init__(self, marked: Text, evaluator: Evaluator) -> None:
        self._marked = marked
        self.evaluator = evaluator
        self.text = as_helm_splits(settled(marked))
        self.has_blanks = BLANK in marked.value

    @cached_property
    def stream(self) -> YamlStream:
        return read_yaml(self.text)

    @property
    def without_blanks(self) -> Text:
        return as_helm_splits(settled(with_blanks_printed(self._marked)))


class Renderer:
    def __init__(
        self,
        files: Files,
        user: Installation,
        *,
        keeps_nulls: bool = False,
        forced: Callable[[Dependency], bool] | None = None,
    ) -> None:
        """Without a release, a null default stays, as a blank for the installer."""
        self.user = user
        self.drops_nulls = bool(user.release) and not keeps_nulls
        top = coalesced(user.chart, user.values, keeps_nulls=not self.drops_nulls, forced=forced)
        self.top = top
        self._outputs: dict[tuple[str, bool, bool], list[Output]] = {}
        self.pages = Pages(files, top, user.values)
        self._files = files
        self._versions = files.versions(user.chart.span.path, user.span.path)
        self._given = cache(lambda more_values: adopted(top.values, open_maps=more_values))
        # By a template and the values that it found: its answers, and the values that it left.
        self._changed: dict[tuple[str, Value], list[tuple[Choices, Value]]] = defaultdict(list)

    @cached_property
    def is_partial(self) -> bool:
        release = self.user.release
        return bool(release and release.partial) or any(one.open for one in self.top.values.walk())

    @cached_property
    def unforced(self) -> Member:
        """The charts as the values switch them."""
        return coalesced(self.user.chart, self.user.values)

    @property
    def is_settled(self) -> bool:
        """Whether a release is certain to be installed, and shows all of the values."""
        release = self.user.release
        return bool(release and not release.tentative) and not self.is_partial

    def outputs(self, page: Page, *, more_values: bool, forced: bool = False) -> list[Output]:
        """Raises `TemplateSyntaxError` and `UnreadableError`.

        If `forced`, the arms that hold what is asked for are entered although they are off.
        With `more_values`, so are those that hold a misspelt field.
        """
        if (key := (page.name, more_values, forced)) not in self._outputs:
            self._outputs[key] = self._explored(page, more_values, forced)
        return self._outputs[key]

    def inputs_of(self, *pages: Page) -> object:
        """Return all that some templates depend on and that differs between installations."""
        reach, release = Outline.joined([*map(self.pages.reach_of, pages)]), self.user.release
        is_named = release and any("Release" in text for text in reach.texts)
        read = (comparable(self.top.values.get(*path)) for path in sorted(reach.reads))
        return release and is_named and (release.name, release.namespace), self._versions, *read

    def _explored(self, page: Page, more_values: bool, forced: bool) -> list[Output]:
        limit, library = StepLimit("rendering it"), self.pages.definitions.library
        is_for_nodes = self._files.query is NODES
        is_suspect = is_for_nodes and more_values and has_typo(page.file.content)

        def is_wanted(arm: str) -> bool:
            if self._files.query is EVERY_OBJECT or self.pages.writes_node_object(arm):
                return forced
            return is_suspect and has_typo(arm)

        wanted = is_wanted if forced or is_suspect else None
        changers = self.pages.changing_values_before(page)

        def run(choices: Choices) -> Output:
            values = self._given(more_values)
            for earlier, matters in changers:
                values = self._after(earlier, values, choices if matters else Choices())
            evaluator = Evaluator(library, choices, limit, more_values=more_values, wanted=wanted)
            text = self._render(page, evaluator, self._own_copy(page, values))
            return Output(text, evaluator)

        with self._past_limit_once(page, *(one for one, _ in changers), mode=(more_values, forced)):
            on_limit = partial(self._files.diagnostics.skip, page.file.path)
            return explore(run, on_limit, MAX_ALTERNATIVES if is_for_nodes else _MOST_FOR_WORKLOADS)

    def may_see_more(self, page: Page) -> bool:
        """Whether an earlier template changes its `$` in a way that is not followed."""
        reads = self.pages.reach_of(page).reads
        return any(self._changes(one, reads) for one in self.pages.not_followed_before(page))

    def _changes(self, page: Page, paths: Collection[Path]) -> bool:
        before, library = self._given(False), self.pages.definitions.library
        top = self._top_of(page, after := _copied(before, {()}, {}))
        keys = set(top.entries)
        try:
            Evaluator(library, Choices(), StepLimit("it")).render(library.file(page.name), top)
            is_same = all(
                comparable(before.get(*one)) == comparable(after.get(*one)) for one in paths
            )
        except (TemplateSyntaxError, UnreadableError, RecursionError):
            return True
        return not is_same or keys != set(top.entries)

    def _after(self, page: Page, values: Value, choices: Choices) -> Value:
        """Return the values as a template leaves them. It runs once for each set of answers."""
        runs = self._changed[page.name, values]
        for own, changed in runs:
            if all(choices.decide(question) == answer for question, answer in own.asked.items()):
                return changed
        own, changed = copy(choices), self._own_copy(page, values)
        own.asked = {}
        with suppress(TemplateSyntaxError, UnreadableError), self._past_limit_once(page):
            library, step_limit = self.pages.definitions.library, StepLimit("rendering it")
            self._render(page, Evaluator(library, own, step_limit), changed)
        for path in self.pages.reach_of(page).writes:
            values = _grafted(values, changed, path)
        choices.asked |= own.asked
        runs.append((own, values))
        return values

    def _render(self, page: Page, evaluator: Evaluator, values: Value) -> Text:
        return evaluator.render(evaluator.library.file(page.name), self._top_of(page, values))

    def _top_of(self, page: Page, values: Value) -> Mapping:
        top = top_of(page.member, values, self.user, self._versions, self._files)
        about = {"Name": page.name, "BasePath": f"{self.pages.base_of(page.member)}/templates"}
        top.entries["Template"] = located(dict(about), Text.of(page.file)[:0])
        return top

    @contextmanager
    def _past_limit_once(self, *pages: Page, mode: object = None) -> Iterator[None]:
        """A runaway template is run once, however many releases give it the same values."""
        known = self.pages.definitions.runaways[pages[0].name]
        if known and (reason := known.get((mode, self.inputs_of(*pages)))):
            raise UnreadableError(reason)
        try:
            yield
        except UnreadableError as error:
            known[mode, self.inputs_of(*pages)] = str(error)
            raise

    def _own_copy(self, page: Page, values: Value) -> Value:
        """A template can change only what it reads."""
        if self._files.is_exhaustive:
            return _copied(values, {()}, {})
        reach = self.pages.reach_of(page)
        return _copied(values, {*reach.reads}, {}) if reach.changes_maps else values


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


def _grafted(node: Value, other: Value, path: Path) -> Value:
    """Take from `other` what lies below a path."""
    if not (isinstance(node, Mapping) and isinstance(other, Mapping)):
        return other
    if not path:
        return node if (node.entries, node.open) == (other.entries, other.open) else other
    old, new = node.get(path[0]), other.entries.get(path[0])
    if new is None or (new := _grafted(old, new, path[1:])) is old:
        return node
    return node.with_entries(node.entries | {path[0]: new})


def as_helm_splits(text: Text) -> Text:
    """Helm trims each document, so `---apiVersion` and an indented first line both work."""
    text = text.sub(_SEPARATOR, lambda found: "---\n" if found["dashes"] else "")
    return text if text.value.endswith("\n") else text + "\n"
