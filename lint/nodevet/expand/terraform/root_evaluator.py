"""Reads the blocks of one deployment, each in all its alternatives, into a bundle."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial

from nodevet.core.choices import Choices, explore
from nodevet.core.limits import MAX_DEPTH, StepLimit, UnreadableError
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.versions import Version, Versions
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.values import outline
from nodevet.expand.model import Document, Expansion, NodeGroup, Release, TargetKind
from nodevet.expand.releases.neighbours import Neighbours
from nodevet.expand.releases.objects import releases_in
from nodevet.expand.targets import Files
from nodevet.expand.terraform.configuration import Configuration
from nodevet.expand.terraform.modules import Instance, Module
from nodevet.expand.terraform.sources import Reader, Stage, read_call, reader_for
from nodevet.expand.terraform.sources.calls import ModuleCall
from nodevet.expand.terraform.sources.hosts import user_data_names
from nodevet.expand.terraform.sources.ledger import Found, Ledger
from nodevet.expand.terraform.survey import Survey
from nodevet.read.hcl import Block

_Chain = tuple[Block, ...]  # the module calls that lead to a block, and the block

_MAX_BLOCKS = 20_000


class RootEvaluator:
    def __init__(self, files: Files, survey: Survey) -> None:
        self._files = files
        self._survey = survey
        self._ledger = Ledger(files)
        self._found: list[Found] = []
        self._step_limit = StepLimit("going through its modules", _MAX_BLOCKS)

    def read_module(self, root: Module) -> None:
        if root.configuration.folder not in self._survey.relevant:
            return
        try:
            work = list(self._work(root, (), (root.configuration,)))
        except UnreadableError as error:
            self._files.diagnostics.skip(root.configuration.paths[0], f"it is not checked: {error}")
            return
        for stage, reader, chain in sorted(work, key=lambda one: one[0]):
            if stage is Stage.LOOKUPS and not self._may_use_lookups():
                break
            self._explore(
                partial(self._read, root, chain, reader), chain[-1].header, root.scope.run
            )

    def read_call(self, call: Callable[[], ModuleCall], at: Text, run: Run) -> None:
        self._explore(lambda: read_call(call(), self._ledger), at, run)

    def finish(self, name: str, span: Span) -> Expansion:
        documents = [one for one in self._found if isinstance(one, Document)]
        releases = [one for one in self._found if isinstance(one, Release)]
        groups = [one for one in self._found if isinstance(one, NodeGroup)]
        versions = [one for one in self._found if isinstance(one, Version)]
        agreed = Versions(
            versions[0] if len({version.minor for version in versions}) == 1 else None
        )
        releases += releases_in(self._files, documents, Neighbours.among(self._files, documents))
        incomplete = self._ledger.incomplete
        return Expansion(
            name, TargetKind.TERRAFORM, span, documents, releases, groups, incomplete, agreed
        )

    def _may_use_lookups(self) -> bool:
        """Beside node groups alone, a lookup that none of them uses is a spare."""
        kinds = set(map(type, self._found))
        return NodeGroup not in kinds or Document in kinds or Release in kinds

    def _work(
        self, root: Module, calls: _Chain, callers: tuple[Configuration, ...]
    ) -> Iterator[tuple[Stage, Reader, _Chain]]:
        for block in callers[-1].blocks.values():
            self._step_limit.spend(block.kind in ("module", "resource"))
            called = root.library.called_by(callers[-1], block) if block.kind == "module" else None
            if called is None:
                yield from ((*found, (*calls, block)) for found in reader_for(block))
            elif called in callers or len(callers) > MAX_DEPTH // 2:
                cause = "calls itself" if called in callers else "is nested too deeply"
                reason = f"the module {quoted(block.labels[0])} {cause}"
                self._files.diagnostics.skip_at(block.header.span(), reason)
            elif called.folder in self._survey.relevant or called.folder in self._survey.clusters:
                yield from self._work(root, (*calls, block), (*callers, called))

    def _read(self, root: Module, chain: _Chain, reader: Reader) -> list[Found]:
        instances = _instances(root, chain, suppose=False)
        if not instances and user_data_names(chain[-1].body.attributes):
            # Nothing is launched, but its scripts are still no node's.
            for instance in _instances(root, chain, suppose=True):
                reader(instance, self._ledger)
            self._ledger.bears_on_nodes = False
        return [found for instance in instances for found in reader(instance, self._ledger)]

    def _explore(self, read: Callable[[], Iterable[Found]], at: Text, run: Run) -> None:
        def alternative(choices: Choices) -> dict[Hashable, Found]:
            run.choose(choices)
            return {_signature(found): found for found in read()}

        run.begin()
        self._ledger.bears_on_nodes = False
        diagnostics = self._files.diagnostics
        try:
            alternatives = explore(alternative)
        except UnreadableError as error:
            diagnostics.skip_at(at.span(), f"{quoted(at.value)} is not checked: {error}")
            self._ledger.incomplete = True
            return
        everything = {key: found for one in alternatives for key, found in one.items()}
        for key, found in everything.items():
            if isinstance(found, Document) and not all(key in one for one in alternatives):
                found = found._replace(conditional=True)
            self._found.append(found)
        if self._ledger.bears_on_nodes:
            for trouble in run.troubles:
                diagnostics.skip(*trouble)


def _instances(root: Module, chain: _Chain, *, suppose: bool) -> list[Instance]:
    modules, instances = [root], []
    for block in chain:
        instances = [
            instance
            for module in modules
            for instance in module.instances(block) or [module.supposed_instance(block)] * suppose
        ]
        modules = [instance.inner for instance in instances if instance.inner]
    return instances


def _signature(found: Found) -> Hashable:
    """Return what is equal for the same result of two alternatives."""
    if isinstance(found, Document):
        return outline(found.root)
    if isinstance(found, Release):
        return found.name, found.chart, outline(found.version), outline(found.values)
    if isinstance(found, NodeGroup):
        texts = tuple(piece.text.value for piece in found.user_data)
        nodes = tuple(outline(node) for node in (*found.images, *found.instance_types))
        return found.name, found.launcher, found.os, found.ami_type, found.kubernetes, texts, nodes
    return found.numbers
