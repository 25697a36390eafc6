"""What one scan could not see of the place of a finding, and so could not judge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain

from nodevet.catalogue import EVERY_OBJECT, KINDS, sounds_like_nodes
from nodevet.check.subjects import NODE_GROUP, Owner, name_of, owner_of, owners_in, partners_of
from nodevet.check.unknowns import unknowns_of, unknowns_of_document
from nodevet.core.diagnostics import Diagnostics, Problem
from nodevet.core.globs import fits_around
from nodevet.core.groups import grouped
from nodevet.core.limits import MAX_FINDINGS
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.rules import Rule
from nodevet.core.source import SourceFile
from nodevet.core.text import HOLE, Text
from nodevet.discover.absence import is_gone
from nodevet.discover.names import CONFIGURATION_SUFFIXES, STDIN_PATH, folder_of, is_hcl
from nodevet.engine.analysis import Analysis
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.model import TargetKind
from nodevet.expand.targets import Files
from nodevet.plan.evaluation import Evaluation
from nodevet.plan.inputs import takes_part
from nodevet.read.hcl.syntax import HclError
from nodevet.read.placeholders import with_holes
from nodevet.resolve.inventory.model import UNLISTED_PACKAGES
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool
from nodevet.resolve.scan import Scan
from nodevet.suppress.comments import ignores_in
from nodevet.suppress.inline import UNUSED_IGNORE

_DANGLING = "dangling-nodeclass-ref"
_OF_SCHEMAS = ("schema-violation", "unknown-field")
_WORKLOADS = ("pod-budget", "disruption-mark")
_PUBLIC_MODULES = "terraform-aws-modules/"
_NUMBER = regex(r"\d+")  # of a line, which moves


class Place(NamedTuple):
    path: str  # as the scan knows it
    rule: str
    object: str


class Gap(NamedTuple):
    reason: str  # a clause for the user
    detail: str = ""  # tells apart those with one reason


class Sight:
    def __init__(self, workspace: Workspace, selection: Selection, now: Analysis) -> None:
        self._workspace, self._scan, plan = workspace, now.scan, now.scan.plan
        self._files = now.scan.project.apart()
        self._given = {file.path for file in workspace.values_files}
        self._readers = _by_read(plan.run.evaluations)
        self._other_readers = _by_read(plan.planner.history)
        # With those that are kept quiet: a damaged file may no longer look like ours.
        faults = Diagnostics()
        faults.add(plan.diagnostics)
        for done in plan.run.evaluations:
            faults.add(done.files.diagnostics)
        # The packages of an image are nothing to the rules that judge its manifest alone.
        unlisted = {one for one in faults.skipped if one.reason.startswith(UNLISTED_PACKAGES)}
        self._unlisted = Counter(one.path for one in unlisted)
        self._faults = grouped({*faults.skipped, *faults.failures} - unlisted, lambda a: a.path)
        owners = owners_in(now.scan)
        self._by_file = grouped(owners, lambda one: one.span.path)
        built = (one for one in owners if one.deployment.kind is not TargetKind.FOLDER)
        self._by_deployment = grouped(built, lambda one: one.deployment.span)
        self._ignored = Counter(
            Place(one.span.path, one.rule.id, name)
            for one in now.ignored
            for name in one.objects or [""]
        )
        hits = (hit for one in (*now.results, *now.ignored) if one.rule.syntax for hit in one.hits)
        self._unparsed = grouped(hits, lambda hit: owner_of(hit.subject))
        self._is_on = cache(selection.applies)
        self._owners = cache(lambda path: grouped(self._owners_at(path), name_of))
        self._unknowns = cache(lambda owner: [*unknowns_of(owner)])
        self.takes_part = cache(self._takes_part)
        self.has_given_up = cache(self._has_given_up)
        self._users = cache(lambda path: {a for a in self.readers(path) if takes_part(path, a)})
        self.in_file = cache(lambda path: [*self._in_file(path)])

    def readers(self, path: str) -> list[Evaluation]:
        return self._readers.get(path) or self._other_readers.get(path, [])

    def is_deleted(self, path: str) -> bool:
        is_listed = path != STDIN_PATH and path not in self._given
        return is_listed and is_gone(self._files, path, was_file=True)

    def has_object(self, place: Place) -> bool:
        return bool(self._owners(place.path).get(place.object))

    def gaps(self, place: Place, needs: Collection[str]) -> Counter[Gap]:
        found = Counter({Gap("a comment ignores the finding"): self._ignored[place]})
        readers = {done for path in (place.path, *needs) for done in self.readers(path)}
        unread = (path for done in readers for path in done.files.diagnostics.unread_paths)
        for path in {place.path, *needs, *unread}:
            found.update(self.in_file(path))
        for path in {place.path, *needs}:
            found.update(self.in_settings(place.rule, path))
        if rule := self._workspace.rules.get(place.rule):
            found.update(self._in_rule(rule, place.path))
            found |= self._in_objects(rule, place)
            if rule.package is None or any(on is LaunchConfig for on, _ in rule.checks):
                unlisted = sum(self._unlisted[path] for path in {place.path, *needs})
                found[Gap("the packages of its image are not known")] = unlisted
        return +found

    def suspicions(self, place: Place, needs: Collection[str]) -> Counter[Gap]:
        """What may hide a finding, as long as the words that it points at are still there."""
        parted = self.parted(place, needs)
        found = Counter(Gap(f"`{one}` is no longer deployed with `{place.path}`") for one in parted)
        if rule := self._workspace.rules.get(place.rule):
            for owner in self._former_owners(place, needs):
                found |= Counter(self._in_owner(rule, owner))
        return found

    def locked(self, place: Place) -> list[str]:
        """Only a rule that looks beyond one object can miss a locked file that nothing reads."""
        rule, paths = self._workspace.rules.get(place.rule), sorted(self._scan.plan.opaque_paths)
        if place.rule == UNUSED_IGNORE:
            return paths
        is_wide = not place.object or (rule and rule.joint)
        return [one for one in paths if is_wide and sounds_like_nodes(one)]

    def parted(self, place: Place, needs: Collection[str]) -> list[str]:
        """A module, chart or file that cannot be followed is passed over, and leaves no gap."""
        if not place.object or self._former_owners(place, needs):
            return []
        if not any(map(is_hcl, (place.path, *needs))):
            return [one for one in needs if self._is_released_no_more(one, place.path, needs)]
        apart = [one for one in needs if not self._are_together(place.path, one)]
        if not self.has_object(place):  # its module may be deleted, and live on elsewhere
            return apart
        return [one for one in filter(is_hcl, apart) if not self.has_given_up(one, place.path)]

    def _is_released_no_more(self, template: str, path: str, needs: Collection[str]) -> bool:
        """Whether it is a chart's, and no file outside that chart still leads to it."""
        chart = template.rpartition("templates/")[0]
        users = (path, *(one for one in needs if not one.startswith(chart)))
        is_there = self._files.is_file(template) and is_chart_template(self._files, template)
        return is_there and not any(self._are_together(template, one) for one in users)

    def _former_owners(self, place: Place, needs: Collection[str]) -> list[Owner]:
        """Those that Terraform still makes, but without the script or template of the finding."""
        if is_hcl(place.path) or self.has_object(place):
            return []
        return [a for one in filter(is_hcl, needs) for a in self._owners(one).get(place.object, ())]

    def _are_together(self, path: str, other: str) -> bool:
        users, others = self._users(path), self._users(other)
        pairs = ((users, others), (others, users))
        return any(not above.isdisjoint(one.lineage) for above, below in pairs for one in below)

    def _has_given_up(self, deployer: str, path: str) -> bool:
        """Whether it certainly does without a file: it is deleted, or wholly in sight."""
        if self.is_deleted(deployer):
            return True
        if deployer.endswith((*CONFIGURATION_SUFFIXES, ".tfvars")):
            called = _modules_called(self._files, folder_of(deployer))
            is_module = path.endswith(CONFIGURATION_SUFFIXES)
            return is_module and called is not None and folder_of(path) not in called
        if is_hcl(deployer):
            return False
        run = self._scan.plan.planner.run(EVERY_OBJECT, [deployer])
        users = [one for one in run.evaluations if takes_part(deployer, one)]
        return bool(users) and all(_is_whole_without(path, one) for one in users)

    def _takes_part(self, path: str) -> bool:
        users = (one for one in self.readers(path) if one.bears_on_nodes or one.children)
        return any(takes_part(path, one) for one in users)

    def in_settings(self, rule: str, path: str) -> Iterator[Gap]:
        if path != STDIN_PATH and self._workspace.settings.excludes(path):
            yield Gap(f"the settings exclude `{path}`")
        elif not self._is_on(rule, path):
            yield Gap(f"the rule `{rule}` is off", path)

    def _in_file(self, path: str) -> Iterator[Gap]:
        reason, files = f"`{path}` is not read in full", self._files
        yield from (Gap(reason, _NUMBER.sub("", one.reason)) for one in self._faults.get(path, ()))
        if path in self._given or self.is_deleted(path) or files.is_folder(path):
            return
        if not (file := files.read(path)) or path in files.index.opaque:
            yield Gap(f"`{path}` is out of sight")
        elif is_hcl(path):
            yield from () if _parses_as_hcl(file) else [Gap(reason)]
        elif files.index.may_hold_yaml(path) and not is_chart_template(files, path):
            stream = files.stream(path)
            yield from [Gap(reason)] * (len(stream.failures) if stream else 1)
            if stream and len(stream.problems) > MAX_FINDINGS:  # any edit may move the limit
                yield Gap(reason, stream.source.value)

    def _in_rule(self, rule: Rule, path: str) -> Iterator[Gap]:
        """A policy that was rewritten is another rule."""
        for settings in self._workspace.settings if rule.package is None else ():
            for one in settings.policies:
                if one.get("id").string == rule.id:
                    demand = str([one.get(key).plain() for key in ("kind", "require", "at")])
                    yield Gap(f"the policy `{rule.id}` has changed", demand)
        if rule.id == UNUSED_IGNORE and (file := self._files.read(path)):
            for name in {name for comment in ignores_in(file) for name in comment.rules}:
                yield from self.in_settings(name, path)

    def _in_objects(self, rule: Rule, place: Place) -> Counter[Gap]:
        """What several deployments of one object share counts once."""
        found = Counter[Gap]()
        subjects = {on for on, _ in rule.checks}
        if subjects == {Problem} or rule.id == UNUSED_IGNORE:
            return found
        near = self._owners(place.path)
        owners = near.get(place.object, []) if place.object else [*chain(*near.values())]
        for owner in owners:
            found |= Counter(self._in_owner(rule, owner))
        if place.object and not owners:
            found.update(self._of_missing(place))
        if not place.object and Scan in subjects:
            found.update(self._in_workloads(place.path))
        return found

    def _owners_at(self, path: str) -> list[Owner]:
        """Those that a file may take part in. Loose manifests share a deployment, and no text."""
        made = (one for done in self.readers(path) for one in done.expansions)
        built = (owner for one in made for owner in self._by_deployment.get(one.span, ()))
        return [*{*self._by_file.get(path, ()), *built}]

    def _in_owner(self, rule: Rule, owner: Owner) -> Iterator[Gap]:
        name = name_of(owner)
        for one in (owner, *(partners_of(owner) if rule.joint else ())):
            yield from (Gap(f"{name_of(one)}: {what} is unknown") for what in self._unknowns(one))
        if owner.deployment.expansion.incomplete:
            yield Gap(f"{name}: a part of its deployment is out of sight")
        if isinstance(owner, Pool) and not owner.node_class:
            is_needed = rule.joint or rule.id == _DANGLING
            if is_needed and not owner.deployment.lacks_class_of(owner):
                yield Gap(f"{name}: its class is out of sight")
        # Rules pass over what is malformed.
        if isinstance(owner, KarpenterObject) and rule.id not in _OF_SCHEMAS:
            for violation in owner.violations:
                yield Gap(f"{name} is not valid", _NUMBER.sub("", str(violation.path)))
        for other in {hit.rule.id for hit in self._unparsed.get(owner, ())} - {rule.id}:
            yield Gap(f"{name}: its user data is not valid", other)

    def _of_missing(self, place: Place) -> Iterator[Gap]:
        """An object is gone only if nothing that is unread or has no name may be it."""
        others = chain(*self._owners(place.path).values())
        is_blurred = any(_may_be(one, place.object) for one in others)
        made = (one for done in self.readers(place.path) for one in done.expansions)
        is_partial = any(one.incomplete for one in made)
        # A script is a node's by its looks, and no parser tells that it is damaged.
        is_script = place.object == NODE_GROUP + place.path
        if is_blurred or is_partial or is_script or self.in_file(place.path):
            yield Gap(f"{place.object} is out of sight")

    def _in_workloads(self, path: str) -> Iterator[Gap]:
        if not self._scan.pools:
            yield Gap("no pool is in sight")
        for kind in _WORKLOADS:
            for one in self._scan.plan.objects(KINDS[kind], frozenset([path])):
                name = f"{one.kind}/{one.name or ''}"
                yield from (Gap(f"{name}: {what} is unknown") for what in unknowns_of_document(one))


def _may_be(owner: Owner, object_name: str) -> bool:
    """Whether a name fits the letters around the placeholders in an object's own."""
    (kind, _, name), (own_kind, _, own) = object_name.partition("/"), name_of(owner).partition("/")
    if isinstance(owner, KarpenterObject):
        written = owner.written.get("metadata", "name").text
    else:
        written = Text.at(own, owner.span) if own else None
    literals = (with_holes(written).value if written else HOLE).split(HOLE)
    return own_kind in (kind, "") and (not name or fits_around(name, literals))


def _is_whole_without(path: str, done: Evaluation) -> bool:
    """Whether it is an overlay that builds in full, without a file, and deploys nothing else."""
    is_open = any(one.incomplete or one.releases for one in done.expansions) or done.children
    is_built = done.target.kind is TargetKind.KUSTOMIZATION and bool(done.expansions)
    return is_built and not (is_open or done.files.diagnostics or takes_part(path, done))


def _modules_called(files: Files, root: str) -> list[str] | None:
    """Return the folders of a root and its modules; None if one may be ours, and is not seen."""
    from nodevet.expand.terraform.configuration import Library  # loads the grammar

    library, folders = Library(files), [root]
    for folder in folders:
        if not (module := library.module_at(folder)) or module.faults(module.files.paths):
            return None
        for call in module.declared("module"):
            if called := library.called_by(module, call):
                folders += {called.folder}.difference(folders)
            elif not (call.body.literal("source") or "").startswith(_PUBLIC_MODULES):
                return None
    return folders


def _parses_as_hcl(file: SourceFile) -> bool:
    from nodevet.read.hcl.parser import parse_body  # loads the grammar

    try:
        parse_body(Text.of(file))
    except HclError:
        return False
    return True


def _by_read(evaluations: Iterable[Evaluation]) -> dict[str, list[Evaluation]]:
    readers = defaultdict(list)
    for done in evaluations:
        for path in {*done.files.reads, *done.files.uses}:
            readers[path].append(done)
    return readers
