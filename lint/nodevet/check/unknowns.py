"""What is not known of an object. Rules are silent there, which does not show that all is well."""

from collections.abc import Iterator

from nodevet.check.subjects import Owner
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.expand.model import Document
from nodevet.read.placeholders import find_placeholders
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.controllers import Controller
from nodevet.resolve.launch_configs import LaunchConfig


def unknowns_of(owner: Owner) -> Iterator[str]:
    """Name each, in words that stay the same when other parts of the object change."""
    yield from () if owner.kubernetes else ["its Kubernetes version"]
    yield from () if owner.karpenter else ["its Karpenter version"]
    if isinstance(owner, Controller):
        yield from unknowns_in(owner.release.version, "version")
        yield from unknowns_in(owner.release.values, "values")
        yield from ["some of its values"] * owner.release.partial
    elif isinstance(owner, LaunchConfig):
        yield from _of_group(owner)
        yield from _of_boot_code(owner)
    else:
        yield from unknowns_of_document(owner.document._replace(root=owner.written))
        yield from ["the rest of the object"] * (owner.fragment or owner.patch)
        yield from _of_boot_code(owner.launch) if isinstance(owner, NodeClass) else ()


def unknowns_of_document(document: Document) -> Iterator[str]:
    for name, value in document.root.pairs():
        yield from unknowns_in(value, name)
    yield from ["a condition"] * (document.conditional or document.root.open)
    yield from ["what overrides its defaults"] * bool(document.doubts)


def unknowns_in(value: Value, path: str) -> Iterator[str]:
    # Boot code has `$name` for its own use, and is looked into apart.
    is_boot_code = path == "spec.userData" and value.text is not None
    if (value.unknown or value.open) and not is_boot_code:
        yield f"`{path}`"
    for name, inner in value.pairs():
        yield from unknowns_in(inner, f"{path}.{name}")
    for item in value.items:
        yield from unknowns_in(item, f"{path}[]")


def _of_group(launch: LaunchConfig) -> Iterator[str]:
    group = launch.node_group
    assert group
    yield from () if group.os else ["its operating system"]
    yield from () if group.ami_type else ["its AMI type"]
    yield from ("its image" for one in group.images if not one.known)
    yield from ("an instance type" for one in group.instance_types if not one.known)


def _of_boot_code(launch: LaunchConfig) -> Iterator[str]:
    boot = launch.boot
    yield from ["what its user data runs"] * (boot.has_unseen_code or bool(boot.syntax_faults))
    texts: list[Text] = [one.text for one in boot.parts]
    texts += launch.node_group.files if launch.node_group else ()
    for text in texts:
        yield from ("a word of its user data" for _ in find_placeholders(text.value, in_shell=True))
    for config in boot.node_configs:
        yield from unknowns_in(config.spec, "NodeConfig.spec")
