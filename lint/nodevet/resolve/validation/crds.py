"""Schemas from Karpenter CRDs that the user gives, or that a deployment installs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeAlias

from nodevet.catalogue import KARPENTER_GROUPS
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Value
from nodevet.expand.manifests import objects_in
from nodevet.read.yaml import read_yaml
from nodevet.resolve.validation.schema import Schema

CRD_KIND = "CustomResourceDefinition"


class Crd(NamedTuple):
    path: str
    versions: dict[str, Value]  # the served ones


Crds: TypeAlias = dict[tuple[str, str], list[Crd]]  # by group and kind


@lru_cache(maxsize=64)
def schema_of(version: Value, api_version: str, kind: str, diagnostics: Diagnostics) -> Schema:
    """Convert one of a CRD's `versions`."""
    from nodevet.resolve.validation.openapi import Converter

    converter, path = Converter(), version.span.path
    schema = Schema(api_version, kind, converter.root(version), path)
    for reason in converter.omissions():
        diagnostics.skip(path, f"in the CRD of {kind} ({api_version}), {reason}")
    return schema


class CrdFile(NamedTuple):
    roots: list[Value]  # its CRDs, be they Karpenter's or not
    faults: list[str]  # why documents cannot be read


@lru_cache(maxsize=64)
def read_crds(file: SourceFile) -> CrdFile:
    stream = read_yaml(Text.of(file), placeholders=False)
    return CrdFile(
        [one for one in objects_in(stream.documents) if one.get("kind").string == CRD_KIND],
        [f"line {one.span.line} cannot be read: {one.cause}" for one in stream.failures],
    )


@lru_cache(maxsize=1)
def given_crds(files: tuple[SourceFile, ...], diagnostics: Diagnostics) -> Crds:
    roots: list[Value] = []
    for file in files:
        found, faults = read_crds(file)
        for fault in faults:
            diagnostics.skip(file.path, f"a CRD is not used, as {fault}")
        if not faults and not indexed(found):
            diagnostics.skip(file.path, "it was given as a CRD, but holds none of Karpenter's")
        roots += found
    return indexed(roots)


def indexed(roots: Iterable[Value]) -> Crds:
    index: Crds = defaultdict(list)
    for root in roots:
        spec = root.get("spec")
        group, kind = spec.get("group").string, spec.get("names", "kind").string
        is_ours = root.get("kind").string == CRD_KIND and group in KARPENTER_GROUPS
        if is_ours and group and kind and (versions := dict(_served(spec.get("versions")))):
            index[group, kind].append(Crd(root.span.path, versions))
    return index


def _served(versions: Value) -> Iterator[tuple[str, Value]]:
    for version in versions.items:
        name, schema = version.get("name").string, version.get("schema", "openAPIV3Schema")
        if name and isinstance(schema, Mapping) and version.get("served").boolean is not False:
            yield name, version
