"""User data and unit files that nothing visibly uses, told by their name or their content."""

from __future__ import annotations

import re
from collections import defaultdict

from nodevet.core.patterns import regex
from nodevet.core.platforms import OS, Launcher
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.names import STDIN_PATH
from nodevet.discover.project import Project
from nodevet.evaluate.userdata.formats import Format, format_of
from nodevet.evaluate.userdata.joining import evident_os, makes_a_node
from nodevet.expand.context import Shared
from nodevet.expand.model import Expansion, NodeGroup, TargetKind, UserData
from nodevet.read.directives import alternatives

_USER_DATA_NAME = regex(r"user[-_]?data", re.IGNORECASE)
_SCRIPT_SUFFIXES = ("", "sh", "bash", "txt", "mime", "toml", "ps1", "cfg")
_YAML_SUFFIXES = ("yaml", "yml")
_NEVER = regex(r"(?:^|/)(?:\.github/|(?:Dockerfile|Containerfile|Makefile)[^/]*$)")
_CONTENT_MARKS = (b"eks/bootstrap.sh", b"nodeadm", b"node.eks.aws", b"settings.kubernetes")
_YAML_MARKS = ("node.eks.aws", "#cloud-config")
_RUNTIME = r"(?:containerd|kubelet|docker)\.service"
_RUNTIME_UNIT = regex(_RUNTIME.encode())
_MANAGER_MARK = regex(rb"(?i)\[Manager\]|DefaultLimit|DefaultTasksMax")
_SYSTEM_FILE = regex(
    rf"(?P<folder>(?:.*/)?)(?:{_RUNTIME}|(?:{_RUNTIME}|system\.conf|sysctl)\.d/[^/]+\.conf"
    r"|system\.conf|sysctl\.conf|containerd/config\.toml|containerd-config\.toml)"
)


def expand_standalone(expansion: Shared) -> None:
    project = expansion.project
    system_files: dict[str, list[str]] = defaultdict(list)
    for path in project.with_suffix("service", "conf", "toml"):
        match = _SYSTEM_FILE.fullmatch(names.without_template_suffix(path))
        if match and _is_free(expansion, path) and not _goes_into_a_container(expansion, path):
            system_files[match["folder"]].append(path)
    for folder, paths in system_files.items():
        _add_system_files(expansion, folder.rstrip("/") or ".", paths)
    marked_yaml = _marked_yaml(project)
    for path in project.with_suffix(*_SCRIPT_SUFFIXES, *_YAML_SUFFIXES):
        if _may_be_user_data(expansion, path, marked_yaml) and _is_free(expansion, path):
            with expansion.diagnostics.surviving(f"reading {path}"):
                _add_user_data(expansion, path)


def has_user_data_by_content(project: Project) -> bool:
    """Whether some file may count as a node's user data, whatever its name."""
    paths = (*_marked_yaml(project), *project.with_suffix(*_SCRIPT_SUFFIXES))
    return any(_has_content_mark(project, path) for path in paths if not _NEVER.search(path))


def _marked_yaml(project: Project) -> set[str]:
    return {path for mark in _YAML_MARKS for path in project.mentioning(mark)}


def _is_free(expansion: Shared, path: str) -> bool:
    return path not in expansion.claimed and not _NEVER.search(path)


def _goes_into_a_container(expansion: Shared, path: str) -> bool:
    """A unit that a Dockerfile above it names is a container's, as in tests of nodeadm."""
    for dockerfile in expansion.project.named("Dockerfile"):
        folder = dockerfile.removesuffix("Dockerfile")
        relative = path.removeprefix(folder).encode(errors="replace")
        if path.startswith(folder) and relative in expansion.project.searchable(dockerfile):
            return True
    return False


def _is_another_system_conf(expansion: Shared, path: str) -> bool:
    """D-Bus and many applications use the name too."""
    if "system.conf" not in path or "systemd" in path:
        return False
    return not _MANAGER_MARK.search(expansion.project.searchable(path))


def _is_named_as_user_data(expansion: Shared, path: str) -> bool:
    if "user" not in path.lower() or path in expansion.elsewhere:
        return False
    return _USER_DATA_NAME.search("/".join(path.split("/")[-2:])) is not None


def _may_be_user_data(expansion: Shared, path: str, marked_yaml: set[str]) -> bool:
    if path in expansion.baked:
        return _RUNTIME_UNIT.search(expansion.project.searchable(path)) is not None
    if path.endswith(_YAML_SUFFIXES):
        return path in marked_yaml
    if _is_named_as_user_data(expansion, path):
        return True
    return _has_content_mark(expansion.project, path)


def _has_content_mark(project: Project, path: str) -> bool:
    data = project.searchable(path)
    return any(mark in data for mark in _CONTENT_MARKS)


def _add_system_files(expansion: Shared, folder: str, paths: list[str]) -> None:
    paths = [path for path in paths if not _is_another_system_conf(expansion, path)]
    files = [file for path in paths if (file := expansion.project.read(path, ours=True))]
    if files:
        texts = tuple(alternatives(Text.of(file))[0] for file in files)
        start = Span(files[0], 0, 0)
        group = NodeGroup(folder, "This configuration", Launcher.UNSEEN, start, files=texts)
        expansion.bundles.append(Expansion(folder, TargetKind.FILE, start, node_groups=[group]))


def _add_user_data(expansion: Shared, path: str) -> None:
    is_baked = path in expansion.baked
    by_name = _is_named_as_user_data(expansion, path) and not is_baked
    if not by_name and b"\0" in expansion.project.searchable(path):
        return  # a program that mentions nodeadm
    file = expansion.project.read(path)
    if file is None:
        return
    if is_baked:
        versions = [Text.of(file)] if format_of(file.content) is Format.SHELL else []
    else:
        versions = _node_configs(expansion, path) if _is_manifest(file) else _scripts(file, by_name)
    start = Span(file, 0, 0)
    launcher = Launcher.IMAGE_BUILD if is_baked else Launcher.UNSEEN
    label = f"The {'image build' if is_baked else 'user data'} in {quoted(names.name_of(path))}"
    groups = [
        NodeGroup(path, label, launcher, start, _os_of(text, path), (UserData(text),))
        for text in versions
    ]
    if groups:
        expansion.bundles.append(Expansion(path, TargetKind.FILE, start, node_groups=groups))


def _is_manifest(file: SourceFile) -> bool:
    looks = format_of(file.content)
    if file.path == STDIN_PATH or names.suffix_of(file.path) not in _YAML_SUFFIXES:
        return looks is Format.NODE_CONFIG
    return looks is not Format.CLOUD_CONFIG


def _node_configs(expansion: Shared, path: str) -> list[Text]:
    stream = expansion.manifests.stream(path)
    documents = expansion.manifests.documents(path)
    roots = [
        one.root for one in documents if (one.group, one.kind) == ("node.eks.aws", "NodeConfig")
    ]
    if stream and stream.failures and _is_named_as_user_data(expansion, path):
        return [stream.source] if format_of(stream.source.value) is Format.NODE_CONFIG else []
    if stream and roots and len(stream.documents) == 1:
        return alternatives(stream.source)
    return [root.place for root in roots]


def _scripts(file: SourceFile, by_name: bool) -> list[Text]:
    versions = alternatives(Text.of(file))
    return versions if by_name or makes_a_node(UserData(versions[0])) else []


def _os_of(text: Text, path: str) -> OS | None:
    return OS.WINDOWS if names.suffix_of(path) == "ps1" else evident_os(text)
