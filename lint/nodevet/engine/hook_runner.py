"""What pre-commit and prek tell a hook, and which files they cannot pass to it."""

import os
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from nodevet.core.limits import UnreadableError
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.discover.bases import is_checked_out, parents_of_next_commit
from nodevet.discover.decoding import decode
from nodevet.engine.given_files import disk_bytes
from nodevet.engine.places import Places
from nodevet.engine.workspace import Request
from nodevet.read.yaml import read_yaml

_CONFIGURATIONS = ("prek.toml", names.HOOKS_FILE, ".pre-commit-config.yml")


def as_meant(request: Request) -> Request:
    """A runner's check of files, or of the whole tree, is a hook's with or without the flag."""
    if request.hook:
        return request._replace(paths=["."]) if not request.paths and _gets_no_names() else request
    is_hook = not request.compares and all(map(os.path.isfile, request.paths))
    return request._replace(paths=request.paths or ["."], hook=is_hook)


def configured_arguments(command: str) -> Iterator[tuple[list[str], bool]]:
    """Yield what each of our hooks gives a command, and whether file names may follow."""
    from nodevet.settings.hook_entry import local_hooks

    ours = local_hooks()
    for written in _configured_hooks():
        hook = ours.get(written.get("id").string or "", {})
        hook = hook | {key: value.plain() for key, value in written.pairs()}
        with suppress(ValueError, TypeError):
            words = [*shlex.split(str(hook.get("entry"))), *map(str, hook.get("args", ()))]
            start = words.index(command)
            if any("nodevet" in word for word in words[:start]):
                yield words[start + 1 :], hook.get("pass_filenames") is not False


def _gets_no_names() -> bool:
    """Whether the hook is set up to check the whole tree. Its arguments do not show that."""
    return any(
        hook.get("id").string in ("nodevet", "nodevet-fix")
        and hook.get("pass_filenames").plain() is False
        for hook in _configured_hooks()
    )


def _configured_hooks() -> list[Value]:
    """Read each configuration that is there, as nothing tells which runner is at work."""
    hooks: list[Value] = []
    for name in _CONFIGURATIONS:
        with suppress(UnreadableError):
            text = Text.of(decode(name, disk_bytes(Path(name))))
            if name.endswith(".toml"):
                from nodevet.read.toml import read_toml

                root = read_toml(text).root
            else:
                root = read_yaml(text, placeholders=False).first
            hooks += [hook for repo in root.get("repos").items for hook in repo.get("hooks").items]
    return hooks


def bases_of_run(root: Path) -> list[str]:
    if not (start := os.environ.get("PRE_COMMIT_FROM_REF")):
        return parents_of_next_commit(root)
    # The work tree says nothing of what the push of another branch causes.
    return [start] * is_checked_out(root, os.environ.get("PRE_COMMIT_TO_REF") or "HEAD")


def passable(places: Places, paths: Collection[str]) -> set[str]:
    """Return the files that the hook's pattern matches; in a submodule, by its name too."""

    @cache
    def is_hidden(folder: str) -> bool:
        is_odd = not names.may_configure_nodes(folder)
        is_odd_submodule = is_odd and (places.root / folder / ".git").exists()
        return bool(folder) and (is_odd_submodule or is_hidden(names.folder_of(folder)))

    matched = filter(names.may_configure_nodes, paths)
    return {path for path in matched if not is_hidden(names.folder_of(path))}


def beside_chosen(places: Places, listed: Collection[str]) -> Iterator[str]:
    """Yield what cannot be passed with its nearest neighbour, and so in one batch at most."""
    passed = passable(places, listed)
    first_in = {names.folder_of(path): path for path in sorted(passed, reverse=True)}
    for path in (one for one in listed if one not in passed):
        neighbour = next((first_in[up] for up in names.folders_above(path) if up in first_in), None)
        if neighbour and places.is_chosen(neighbour):
            yield path
