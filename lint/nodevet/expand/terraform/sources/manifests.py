"""Kubernetes objects that Terraform applies."""

import re
from collections.abc import Iterable

from nodevet.catalogue import (
    AUTO_MODE_GROUP,
    KARPENTER,
    KARPENTER_GROUPS,
    KINDS,
    NODE_OBJECTS,
    POOLS_AND_CLASSES,
    sounds_like_nodes,
)
from nodevet.core.text import HOLE
from nodevet.core.trees import opened, with_leaves
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.conversion import as_string
from nodevet.evaluate.hcl.values import outline
from nodevet.expand.manifests import objects_in, report_faults
from nodevet.expand.model import Document, Maker
from nodevet.expand.terraform.modules import Instance
from nodevet.expand.terraform.sources.root import Root
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.scalars import resolve_plain

_OUR_API = re.compile(
    rf"""apiVersion["']?\s*:\s*["']?(?:{"|".join(map(re.escape, KARPENTER_GROUPS))})/"""
)
# Other objects are kept only if they say something about nodes.
_ABOUT_NODES = (
    *NODE_OBJECTS.words,
    KARPENTER,
    *KINDS["node-settings"].words,
    *KINDS["pod-budget"].words,
)

# The kubernetes provider converts each value to the type that the CRD gives its field.
_TEXT_FIELDS = frozenset(
    {"values", "value", "labels", "annotations", "tags", "name", "owner", "nodes", "volumeSize"}
    | {"kubeReserved", "systemReserved", "evictionHard", "evictionSoft", "consolidateAfter"}
    | {"ownerID"}
)
_TYPED_FIELD = re.compile(
    r"weight|minValues|replicas|maxPods|podsPerCore|iops|throughput|httpPutResponseHopLimit"
    r"|evictionMaxPodGracePeriod|imageGC\w+|ttlSeconds\w+|volumeInitializationRate|cpuCFSQuota"
    r"|encrypted|deleteOnTermination|rootVolume|detailedMonitoring|associatePublicIPAddress|enabled"
)


def kubectl_manifest(instance: Instance, root: Root) -> list[Document]:
    body = instance.argument("yaml_body").text
    if body is None or not body.value.strip(HOLE + " \n"):
        return _unevaluated(instance, root, "yaml_body")
    if not any(map(body.value.__contains__, _ABOUT_NODES)):
        return []
    instance.scope.run.read_characters(len(body))
    stream = read_yaml(body)
    if _OUR_API.search(body.value):
        root.claim([body])
        root.incomplete |= bool(stream.failures)
        # Conditions that exclude each other cannot always be told, so a repeat proves nothing.
        is_guess = instance.scope.run.has_decided or not body.known
        faulty = stream._replace(problems=stream.failures) if is_guess else stream
        report_faults(faulty, root.files.diagnostics, guessed=instance.scope.run.has_decided)
    documents = _documents(instance, root, stream.documents)
    if any(map(_is_judged_here, documents)):
        root.claim([body])
    return documents


def kubernetes_manifest(instance: Instance, root: Root) -> list[Document]:
    tree = instance.argument("manifest")
    if not isinstance(tree, Mapping):
        return _unevaluated(instance, root, "manifest")
    if not any(map(outline(tree).__contains__, _ABOUT_NODES)):
        return []
    documents = _documents(instance, root, [_converted(tree, "", in_text=False)])
    if any(map(_is_judged_here, documents)):
        root.claim(node.text or node.place for node in tree.walk())
    return documents


def _documents(instance: Instance, root: Root, trees: Iterable[Value]) -> list[Document]:
    if instance.scope.run.has_left_out:
        trees = (opened(with_leaves(tree, _unknown_if_unwritten)) for tree in trees)
    documents = [
        Document(tree, Maker.TERRAFORM, patch=False, conditional=instance.is_supposed)
        for tree in objects_in(trees)
    ]
    for document in documents:
        has_unknown_kind = document.group in KARPENTER_GROUPS and document.root.get("kind").unknown
        has_unknown_group = document.kind in POOLS_AND_CLASSES and HOLE in (document.group or HOLE)
        if has_unknown_kind or (has_unknown_group and document.root.get("apiVersion").unknown):
            root.unread(instance.block.header, f"the type of {_named(instance)} is not known")
    return documents


def _unknown_if_unwritten(leaf: Value) -> Value:
    """A section that was left out may hold the value of the key above it."""
    place = leaf.key or leaf
    is_unwritten = leaf.absent and leaf.start == leaf.end
    return Unknown(place.source, place.start, place.end) if is_unwritten else leaf


def _is_judged_here(document: Document) -> bool:
    return (
        document.group in (*KARPENTER_GROUPS, AUTO_MODE_GROUP)
        or document.kind in KINDS["release"].names
    )


def _unevaluated(instance: Instance, root: Root, argument: str) -> list[Document]:
    attributes = instance.block.body.attributes
    clues = [
        attributes[name].written.value for name in (argument, "for_each") if name in attributes
    ]
    if instance.argument(argument).unknown and sounds_like_nodes(" ".join([instance.name, *clues])):
        root.unread(instance.block.header, f"{_named(instance)} cannot be evaluated")
    return []


def _named(instance: Instance) -> str:
    return f"the manifest {quoted('.'.join(instance.block.labels))}"


def _converted(node: Value, field: str, *, in_text: bool) -> Value:
    in_text |= field in _TEXT_FIELDS
    if isinstance(node, Mapping):
        entries = node.entries.items()
        return node.with_entries({k: _converted(v, k, in_text=in_text) for k, v in entries})
    if isinstance(node, Sequence):
        return node.with_items([_converted(item, field, in_text=in_text) for item in node.items])
    if not isinstance(node, Scalar) or node.absent:
        return node
    if in_text:
        return as_string(node).under(node.key)
    spells_a_value = node.string in ("true", "false") or (node.string or "").isdecimal()
    if spells_a_value and _TYPED_FIELD.fullmatch(field):
        return Scalar(resolve_plain(node.text.value), node.text).under(node.key)
    return node
