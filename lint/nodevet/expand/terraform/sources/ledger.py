"""What the readers of one deployment share, and which files they have accounted for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.core.versions import Version
from nodevet.evaluate.hcl.values import owners_of
from nodevet.expand.model import Document, NodeGroup, Release
from nodevet.expand.targets import Files
from nodevet.expand.terraform.modules import Instance

Found: TypeAlias = Document | Release | NodeGroup | Version  # the last is a cluster's


class Ledger:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.incomplete = False
        self.bears_on_nodes = False  # of the block that is being read
        self._used: set[str] = set()

    def claim(self, texts: Iterable[Text]) -> None:
        """Take the files that node configuration is made from."""
        self.bears_on_nodes = True
        for text in texts:
            self.files.use(text.paths)

    def launch(self, group: NodeGroup) -> NodeGroup:
        self.claim(piece.text for piece in group.user_data)
        return group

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
