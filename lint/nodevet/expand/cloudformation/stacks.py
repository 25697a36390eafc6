"""Reads templates into node groups, and notes which scripts they give to other hosts."""

import re
from collections.abc import Iterator
from functools import partial

from nodevet.catalogue import KINDS
from nodevet.core.limits import UnreadableError
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.cloudformation.functions import long_form
from nodevet.expand.cloudformation.hosts import Host, Stack, distinct
from nodevet.expand.cloudformation.parameters import parameter_sets
from nodevet.expand.cloudformation.shapes import is_rewritten
from nodevet.expand.manifests import report_faults
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.targets import Files, Use
from nodevet.read.directives import alternatives
from nodevet.read.yaml import read_template, read_yaml

_DOWNLOAD = re.compile(r"""(?:s3|https?)://[^\s"';|)]++""")
# These are matched on raw text, since they have to tell whose a file is when it does not parse.
_MAKES_NODES = re.compile(
    r"(?m)^[^#\n]*?(?:AWS::EKS::Nodegroup|/etc/eks/bootstrap\.sh|node\.eks\.aws/|\[settings\.kubernetes)"
)
_RESOURCE = re.compile(r"""(?m)(?:^[ \t-]*|[{,] ?)"?Type"? ?:\s*["']?AWS::""")


def read_stack(files: Files, path: str) -> list[Expansion]:
    file = files.read(path)
    if file is None:
        return []
    hosts = _hosts(files, file)
    for host in hosts:
        embedded = {one for piece in host.group.user_data for one in piece.text.paths}
        files.use(embedded, Use.INPUT if host.is_node else Use.OTHER_HOST)
        files.use(_downloads(files, host), Use.FETCHED if host.is_node else Use.OTHER_HOST)
    groups = [host.group for host in hosts if host.is_node]
    return [Expansion(path, TargetKind.FILE, Span(file, 0, 0), node_groups=groups)]


def _hosts(files: Files, file: SourceFile) -> list[Host]:
    hosts: list[Host] = []
    unread: list[str] = []
    is_ours = _MAKES_NODES.search(file.content) and _RESOURCE.search(file.content)
    versions = alternatives(Text.of(file), unread.append)
    streams = [read_yaml(text, on_tag=long_form) for text in versions]
    if is_ours and any(stream.failures for stream in streams):
        whole = read_template(Text.of(file), long_form)
        report_faults(whole._replace(problems=whole.failures, untried=()), files.diagnostics)
    for stream in streams:
        if not is_ours:
            unread += [
                f"line {one.span.line} does not parse ({one.cause})" for one in stream.failures
            ]
        for template in stream.documents:
            macros = (one for key, one in template.get("Resources").pairs() if key[:4] == "Fn::")
            unread += [f"line {one.key_span.line} makes resources with a macro" for one in macros]
            is_literal = len(versions) == 1 and not is_rewritten(template)
            if is_ours and is_literal and template.get("Resources").items:
                cause, span = "`Resources` is not a map", template.get("Resources").key_span
                files.diagnostics.refuse(span, "The stack", cause, "Give each resource a name.")
            try:
                for stack in _stacks(files, file, template):
                    found = list(stack.hosts())
                    hosts += found
                    unread += stack.untried
                    if is_literal and any(host.is_node for host in found):
                        files.diagnostics.add(stack.refusals)
            except UnreadableError as error:
                unread.append(str(error))
    for reason in unread if KINDS["stack-hosts"].is_shown_by(file.content) else ():
        files.diagnostics.skip(file.path, f"the CloudFormation template is not all read: {reason}")
    return list(distinct(hosts))


def _stacks(files: Files, file: SourceFile, template: Value) -> Iterator[Stack]:
    embed = partial(_embedded, files, names.folder_of(file.path))
    declared = dict(template.get("Parameters").pairs())
    is_open = declared and KINDS["stack-hosts"].is_shown_by(file.content)
    variables = files.variables
    by_flag: dict[str, Value] = {
        name: Scalar.of((one.key or one).place.becomes(variables[name]))
        for name, one in declared.items()
        if name in variables
    }
    for given in parameter_sets(files, file.path, declared) if is_open else [{}]:
        yield Stack(template, embed, given | by_flag)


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
