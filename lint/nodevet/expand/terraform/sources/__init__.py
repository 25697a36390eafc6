"""What resources and well-known modules mean for nodes."""

from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from typing import TypeAlias

from nodevet.catalogue import KINDS, kinds
from nodevet.core.wording import quoted
from nodevet.expand.terraform.addresses import address_of
from nodevet.expand.terraform.modules import Instance
from nodevet.expand.terraform.sources import hosts
from nodevet.expand.terraform.sources.calls import ModuleCall, call_of
from nodevet.expand.terraform.sources.root import Found, Root
from nodevet.read.hcl import Block

Reader: TypeAlias = Callable[[Instance, Root], Iterable[Found]]

_BLOCKS = {(one.format, name): one for one in kinds("resource data") for name in one.match}
_MODULES = [one for one in kinds("module") if one.reader]
_INPUTS = {name for one in kinds("module") for name in one.fields}


class Stage(IntEnum):
    """Users come before what they use, which then is not judged by itself."""

    USERS = auto()
    OTHER_HOSTS = auto()
    LOOKUPS = auto()


def reader_for(block: Block) -> list[tuple[Stage, Reader]]:
    """Return how to read a block, if its type, its address or the names of its arguments tell."""
    given, source = block.body.attributes, block.body.literal("source")
    is_host = block.kind != "data" and hosts.user_data_names(given)
    if block.kind == "module":
        address = address_of(source or "")
        is_known = source is None or address.may_make_nodes or any(map(address.is_of, _MODULES))
        written = " ".join(f"{name} {one.written.value}" for name, one in given.items())
        is_known |= any(word in written for word in KINDS["unread-module"].words)
        is_read = is_known or bool(is_host) or not _INPUTS.isdisjoint(given)
        return [(Stage.USERS, lambda instance, root: read_call(call_of(instance), root))] * is_read
    kind = _BLOCKS.get((block.kind, block.labels[0]), KINDS["host"] if is_host else None)
    stage = Stage.OTHER_HOSTS if kind is KINDS["host"] else Stage.USERS
    return [(Stage.LOOKUPS if block.kind == "data" else stage, kind.read)] if kind else []


def read_call(call: ModuleCall, root: Root) -> list[Found]:
    """Read the inputs of a module whose files are out of sight."""
    if not call.is_on(root, "create", "enabled", "create_eks"):
        return []
    found = [one for kind in _MODULES if call.is_of(kind) for one in kind.read(call, root)]
    found = found or [*hosts.module_hosts(call, root)]
    if not found and call.may_make_nodes:
        root.unread(call.at, f"the module {quoted(call.public_source)} is not in the project")
    return [*found, *filter(None, [call.kubernetes(root)])]


def cluster(instance: Instance, root: Root) -> Iterable[Found]:
    return filter(None, [root.kubernetes(instance.argument("version"))])
