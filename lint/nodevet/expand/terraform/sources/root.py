"""What the readers of one deployment note, besides the values that they return."""

from collections.abc import Hashable, Iterable
from typing import TypeAlias

from nodevet.core.diagnostics import Diagnostics, Problem, Skipped
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.core.versions import Version
from nodevet.discover.names import CONFIGURATION_SUFFIXES
from nodevet.evaluate.hcl.values import owners_of
from nodevet.expand.malformed import kubernetes_version
from nodevet.expand.model import Document, NodeGroup, Release
from nodevet.expand.targets import Files, Use
from nodevet.expand.terraform.modules import Instance

Found: TypeAlias = Document | Release | NodeGroup | Version  # the last is a cluster's


class Off(NamedTuple):
    """A block or a node group that is switched off."""

    task: int
    key: str  # under which the plan knows whether any deployment has it
    span: Span
    label: str
    defaults: frozenset[str]  # the variables whose defaults have a say


class Failed(NamedTuple):
    """A block for which some value cannot be evaluated."""

    at: Text
    failures: dict[Problem, Hashable]
    skipped: list[Skipped]  # what has been said about it
    is_due: bool  # whether it defines nodes, and fails with no guess but the defaults


class Root:
    def __init__(self, files: Files, use: Use | None, shows_nodes: bool) -> None:
        self.files = files
        self.is_trial = use is None  # so all is taken to be switched on
        self.shows_nodes = shows_nodes  # else the layout alone tells whose its scripts are
        self.incomplete = False
        self.task = 0
        self.bears_on_nodes = False  # of that task
        self.off: dict[Off, None] = {}
        self.failed: list[Failed] = []
        self._use = use
        self._used: set[str] = set()

    def is_on(self, is_on: bool, span: Span, label: str, defaults: Iterable[str] = ()) -> bool:
        """Note the state of a switch, and return whether to read what lies behind it."""
        key = f"{span.path}:{span.start}:{label}"
        if not is_on:
            self.off[Off(self.task, key, span, label, frozenset(defaults))] = None
        elif self._use:
            self.files.use([key], self._use)
        return is_on or self.is_trial

    def claim(self, texts: Iterable[Text]) -> None:
        """Take the files that node configuration is made from."""
        self.bears_on_nodes = True
        paths = (path for text in texts for path in text.paths)
        self.files.use(path for path in paths if not path.endswith(CONFIGURATION_SUFFIXES))

    def launch(self, group: NodeGroup) -> NodeGroup:
        self.claim(piece.text for piece in group.user_data)
        return group

    def kubernetes(self, written: Value) -> Version | None:
        """Read a version that is given to EKS. What a trial finds is not certain to be deployed."""
        refusals = Diagnostics() if self.is_trial else self.files.diagnostics
        return kubernetes_version(written, "The Terraform configuration", refusals)

    def unread(self, at: Text, cause: str) -> None:
        """Report node configuration that is out of sight."""
        self.incomplete = self.bears_on_nodes = True
        self.files.diagnostics.skip_at(at.span(), cause)

    def use(self, references: Iterable[Value], *types: str) -> list[Instance]:
        """Return the resources of some types that values are computed from, and note their use."""
        owners = dict.fromkeys(owners_of(inner for node in references for inner in node.walk()))
        used = [one for one in owners if isinstance(one, Instance) and one.type in types]
        self._used.update(one.address for one in used)
        return used

    def is_used(self, instance: Instance) -> bool:
        return instance.address in self._used
