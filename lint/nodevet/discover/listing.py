"""Which folder is the project, and which files belong to it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nodevet.core.diagnostics import Diagnostics
from nodevet.discover.git import GitError, run_git, work_tree

_Rules = list[tuple[re.Pattern[str], bool]]  # of a .gitignore: a pattern, and whether it ignores

SETTINGS_FILE = ".nodevet.yaml"

# Copies of other people's code, which nobody edits here.
_CACHE_FOLDERS = frozenset({".git", ".terraform", ".terragrunt-cache", "node_modules", ".venv"})


def project_root(targets: Sequence[Path], working_folder: Path) -> Path:
    """Return the folder from which the project's paths count. All arguments are absolute."""
    roots = {enclosing_project(target) for target in targets}
    if None in roots and all(target.is_relative_to(working_folder) for target in targets):
        roots.add(working_folder)
    folders = [root for root in roots if root] + [nearest_folder(target) for target in targets]
    return Path(os.path.commonpath(folders))


def list_files(
    root: Path, targets: Sequence[Path], diagnostics: Diagnostics, *, tracked_only: bool = False
) -> list[str]:
    """List the projects that hold `targets`, and the targets even if Git ignores them."""
    paths: set[str] = set()
    for folder in {enclosing_project(target) or target for target in targets}:
        if folder.is_dir():
            paths.update(_list_folder(folder, _prefix(folder, root), diagnostics, tracked_only))
    for target in targets:
        if not target.is_dir():
            paths.add(target.relative_to(root).as_posix())
        elif (prefix := _prefix(target, root)) and not any(p.startswith(prefix) for p in paths):
            paths.update(_walk(target, prefix, diagnostics))
    return sorted(paths)


def is_cached_copy(path: str) -> bool:
    return not _CACHE_FOLDERS.isdisjoint(path.split("/"))


def nearest_folder(target: Path) -> Path:
    return target if target.is_dir() else target.parent


def enclosing_project(target: Path) -> Path | None:
    folder = nearest_folder(target)
    return work_tree(folder) or folder_with_settings(folder)


def folder_with_settings(folder: Path) -> Path | None:
    above = (folder, *folder.parents)
    return next((up for up in above if os.path.isfile(up / SETTINGS_FILE)), None)


def _prefix(folder: Path, root: Path) -> str:
    return "" if folder == root else f"{folder.relative_to(root).as_posix()}/"


def _list_folder(
    folder: Path, prefix: str, diagnostics: Diagnostics, tracked_only: bool
) -> list[str]:
    if (folder / ".git").exists():
        untracked = () if tracked_only else ("--others", "--exclude-standard")
        with suppress(GitError):  # no Git, or a checkout that another user owns: walk instead
            names = os.fsdecode(run_git(folder, "ls-files", "-z", "--cached", *untracked))
            return [
                prefix + name
                for name in names.split("\0")
                if name and not name.endswith("/") and not is_cached_copy(name)
            ]
    return list(_walk(folder, prefix, diagnostics))


def _walk(top: Path, top_prefix: str, diagnostics: Diagnostics) -> Iterator[str]:
    pending: list[tuple[str, str, list[tuple[str, _Rules]]]] = [(str(top), top_prefix, [])]
    while pending:
        folder, prefix, ignores = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
            if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                ignores = [(prefix, _ignore_rules(entries[".gitignore"].path)), *ignores]
        except OSError as error:
            diagnostics.skip(prefix.rstrip("/") or ".", f"it cannot be listed: {error.strerror}")
            continue
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            path = f"{prefix}{name}/" if is_folder else prefix + name
            if name in _CACHE_FOLDERS or (ignores and _is_ignored(path, ignores)):
                continue
            if is_folder:
                pending.append((entry.path, path, ignores))
            else:
                yield path


def _ignore_rules(path: str) -> _Rules:
    """Return the last rule first, since that one decides."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in Path(path).read_text("utf-8-sig", errors="replace").splitlines():
        with suppress(ValueError, re.error):  # Git, too, passes over a malformed pattern
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [(one.regex, one.include) for one in reversed(patterns) if one.regex]


def _is_ignored(path: str, innermost_first: list[tuple[str, _Rules]]) -> bool:
    for prefix, rules in innermost_first:
        for pattern, ignores in rules:
            if _names(pattern, path[len(prefix) :]):
                return ignores
    return False


def _names(pattern: re.Pattern[str], path: str) -> bool:
    """Whether it matches the path itself. pathspec also matches all that is below a folder."""
    match = pattern.search(path.removesuffix("/"))
    if match and match.lastgroup is None:
        return True
    matches = pattern.finditer(path) if path.endswith("/") else ()
    return any(one.lastgroup and one.end(one.lastgroup) == len(path) for one in matches)
