"""Which folder is the project, and which files belong to it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nodevet.core.diagnostics import Diagnostics
from nodevet.discover.git import GitError, run_git, work_tree
from nodevet.discover.objects import LINK_MODE, SUBMODULE_MODE, Entry

_Rules = list[tuple[re.Pattern[str], bool]]  # of a .gitignore: a pattern, and whether it ignores
# Links, and files that Git was told to overlook: the staged entry, and whether it is the latter.
Unusual = dict[str, tuple[Entry, bool]]
_OVERLOOKED = "Ssh"  # the tags of `skip-worktree`, as in a sparse checkout, and `assume-unchanged`

SETTINGS_FILE = ".nodevet.yaml"
SETTINGS_NAMES = (SETTINGS_FILE, ".nodevet.yml")
_OWN_PREFIX = ".nodevet"  # settings and baselines hide findings, so naming one does not add it

# Copies of other people's code, which nobody edits here.
_CACHE_FOLDERS = frozenset({".git", ".terraform", ".terragrunt-cache", "node_modules", ".venv"})
_OWNERS = ("kustomization.yaml", "kustomization.yml", "Chart.yaml")
_OWNER_LEVELS = 3


def project_root(targets: Sequence[Path], working_folder: Path) -> Path:
    """Return the folder from which the project's paths count. All arguments are absolute."""
    roots = {enclosing_project(target) for target in targets}
    if None in roots and all(target.is_relative_to(working_folder) for target in targets):
        roots.add(working_folder)
    folders = [root for root in roots if root] + [nearest_folder(target) for target in targets]
    folders += (nearest_folder(_owner(one)) for one in targets if None in roots)
    return Path(os.path.commonpath(folders))


class Listing:
    """The projects that hold `targets`, and the targets even if Git ignores them."""

    def __init__(
        self,
        root: Path,
        targets: Sequence[Path],
        diagnostics: Diagnostics,
        *,
        tracked_only: bool = False,
    ) -> None:
        self._diagnostics = diagnostics
        self._untracked = () if tracked_only else ("--others", "--exclude-standard", "--deleted")
        self.unusual: dict[tuple[Path, str], Unusual] = {}  # by repository, with its prefix
        paths: set[str] = set()
        for folder in {enclosing_project(target) or _owner(target) for target in targets}:
            if folder.is_dir():
                paths.update(self._list(folder, _prefix(folder, root)))
        for target in targets:
            if not target.is_dir():
                if not (tracked_only and target.name.startswith(_OWN_PREFIX)):
                    paths.add(target.relative_to(root).as_posix())
            elif (prefix := _prefix(target, root)) and not any(p.startswith(prefix) for p in paths):
                paths.update(_walk(target, prefix, diagnostics))
        self.paths = sorted(paths)

    def _list(self, folder: Path, prefix: str) -> Iterator[str]:
        entries, skip = None, self._diagnostics.skip
        try:
            if (folder / ".git").exists():
                entries = run_git(folder, "ls-files", "-zv", "--stage", *self._untracked)
        except GitError as error:
            skip(prefix[:-1] or ".", f"the folder was walked, as Git failed: {error}")
        yield from _walk(folder, prefix, self._diagnostics) if entries is None else ()
        listed = os.fsdecode(entries or b"").split("\0")[:-1]
        # Git lists a deleted file until the deletion is staged.
        deleted = {e[1:] for e in listed if e[0] == "R" and not e.startswith(SUBMODULE_MODE, 2)}
        for entry in (one for one in listed if one[1:] not in deleted) if deleted else listed:
            details, name = ("", entry[2:]) if entry[0] == "?" else entry[2:].split("\t", 1)
            if name.endswith("/") or is_cached_copy(name):
                continue
            if not details.startswith(SUBMODULE_MODE):
                yield prefix + name
                if (is_overlooked := entry[0] in _OVERLOOKED) or details.startswith(LINK_MODE):
                    unusual = self.unusual.setdefault((folder, prefix), {})
                    unusual[name] = Entry(details[:6], details[7:-2]), is_overlooked
            elif not (folder / name).is_symlink() and any((folder / name).glob("*")):
                yield from self._list(folder / name, f"{prefix}{name}/")
            else:
                reason = "this submodule is not checked out; run `git submodule update --init`"
                skip(prefix + name, reason)


def list_files(root: Path, targets: Sequence[Path], diagnostics: Diagnostics) -> list[str]:
    return Listing(root, targets, diagnostics).paths


def _owner(target: Path) -> Path:
    """Outside a project, a patch or a template still makes sense only in its overlay or chart."""
    above = () if target.is_dir() else target.parents[:_OWNER_LEVELS]
    return next((one for one in above if any((one / name).is_file() for name in _OWNERS)), target)


def is_cached_copy(path: str) -> bool:
    return not _CACHE_FOLDERS.isdisjoint(path.split("/"))


def nearest_folder(target: Path) -> Path:
    return target if target.is_dir() else target.parent


def enclosing_project(target: Path) -> Path | None:
    folder = nearest_folder(target)
    tree = work_tree(folder)
    # A submodule is part of the project around it, except for whoever works inside it.
    if tree and not Path.cwd().is_relative_to(tree) and work_tree(tree.parent):
        with suppress(GitError):
            if run_git(tree, "rev-parse", "--show-superproject-working-tree"):
                return enclosing_project(tree.parent)
    return tree or _outermost_with_settings(folder)


def _outermost_with_settings(folder: Path) -> Path | None:
    files = (up / name for up in (*reversed(folder.parents), folder) for name in SETTINGS_NAMES)
    return next((file.parent for file in files if os.path.isfile(file)), None)


def _prefix(folder: Path, root: Path) -> str:
    return "" if folder == root else f"{folder.relative_to(root).as_posix()}/"


def _walk(top: Path, top_prefix: str, diagnostics: Diagnostics) -> Iterator[str]:
    pending: list[tuple[str, str, list[tuple[str, _Rules]]]] = [(str(top), top_prefix, [])]
    while pending:
        folder, prefix, ignores = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
            if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                text = Path(entries[".gitignore"].path).read_text("utf-8-sig", errors="replace")
                ignores = [(prefix, ignore_rules(text)), *ignores]
        except OSError as error:
            diagnostics.skip(prefix.rstrip("/") or ".", f"it cannot be listed: {error.strerror}")
            continue
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            path = f"{prefix}{name}/" if is_folder else prefix + name
            if name in _CACHE_FOLDERS or (ignores and is_ignored(path, ignores)):
                continue
            if is_folder:
                pending.append((entry.path, path, ignores))
            else:
                yield path


def ignore_rules(text: str) -> _Rules:
    """Return the last rule first, since that one decides."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.splitlines():
        with suppress(ValueError, re.error):  # Git, too, passes over a malformed pattern
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [(one.regex, one.include) for one in reversed(patterns) if one.regex]


def is_ignored(path: str, innermost_first: list[tuple[str, _Rules]]) -> bool:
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
