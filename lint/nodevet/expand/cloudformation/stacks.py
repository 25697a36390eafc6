"""Reads templates into bundles, and notes which scripts they give to other hosts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from nodevet.core.limits import UnreadableError
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.cloudformation.functions import long_form
from nodevet.expand.cloudformation.hosts import Host, Stack
from nodevet.expand.context import Shared
from nodevet.expand.model import Expansion, TargetKind
from nodevet.read.directives import alternatives
from nodevet.read.yaml import read_yaml

_SIGN_OF_NODES = re.compile(r"AWS::EKS::|eks/bootstrap\.sh|nodeadm|node\.eks\.aws|kubernetes")
_DOWNLOAD = re.compile(r"""(?:s3|https?)://[^\s"';|)]++""")


def expand_stacks(expansion: Shared, paths: list[str]) -> None:
    scripts: dict[bool, set[str]] = {True: set(), False: set()}
    for path in paths:
        with expansion.diagnostics.surviving(f"reading {path}"):
            file = expansion.project.read(path)
            for host in _add_stack(expansion, file) if file else ():
                embedded = {one for piece in host.group.user_data for one in piece.text.paths}
                scripts[host.is_node] |= embedded | set(_downloads(expansion.project, host))
                if host.is_node:
                    expansion.claimed |= embedded
    expansion.elsewhere |= scripts[False] - scripts[True]


def _add_stack(expansion: Shared, file: SourceFile) -> list[Host]:
    hosts: list[Host] = []
    unread: list[str] = []
    embed = partial(_embedded, expansion.project, names.folder_of(file.path))
    for text in alternatives(Text.of(file)):
        stream = read_yaml(text, on_tag=long_form)
        unread += [f"line {one.span.line} does not parse ({one.cause})" for one in stream.failures]
        for template in stream.documents:
            unread += _macros(template)
            try:
                hosts += Stack(template, embed).hosts()
            except UnreadableError as error:
                unread.append(str(error))
    for reason in unread if _SIGN_OF_NODES.search(file.content) else ():
        expansion.diagnostics.skip(
            file.path, f"the CloudFormation template is not all read: {reason}"
        )
    if groups := [host.group for host in hosts if host.is_node]:
        start = Span(file, 0, 0)
        expansion.bundles.append(Expansion(file.path, TargetKind.FILE, start, node_groups=groups))
    return hosts


def _macros(template: Value) -> Iterator[str]:
    for name, resource in template.get("Resources").pairs():
        if name.startswith("Fn::"):
            yield f"line {resource.key_span.line} makes resources with a macro"


def _embedded(project: Project, folder: str, reference: str) -> Text | None:
    path = project.find(folder, reference)
    file = project.read(path) if path else None
    return Text.of(file) if file else None


def _downloads(project: Project, host: Host) -> Iterator[str]:
    """Yield the project's scripts that a host fetches: those that a URL's ending fits best."""
    texts = [piece.text for piece in host.group.user_data]
    texts += [node.text for node in host.resource.get("Metadata").walk() if node.text]
    for url in {url for text in texts for url in _DOWNLOAD.findall(text.value)}:
        named = project.named(names.name_of(url)) if names.suffix_of(url) else []
        in_folder = [path for path in named if url.endswith("/".join(path.split("/")[-2:]))]
        if len(fitting := in_folder or named) == 1:
            yield fitting[0]
