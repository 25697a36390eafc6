"""What the project's scripts and pipelines seem to do before a deploying tool runs.

These are signs, in files of any language. A wrong yes only turns an error into a skip.
"""

import posixpath
import re
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.discover.index import Index

_STEPS = regex(
    r"(?i)(?:^|/)(?:[\w.-]*(?:make|just|task|earth|jenkins|docker|tilt)file[\w.-]*|\.flux\.yaml"
    r"|[\w.-]*(?:-ci|pipelines?|buildspec|atlantis)[\w.-]*\.ya?ml"
    r"|\.(?:github|gitlab|circleci|buildkite)/.*\.ya?ml"
    r"|[^/]*\.(?:sh|bash|zsh|mk|ps1|py|groovy|tf|tofu|hcl|tm))$"
)
# Each lists what a tool downloads into the tree.
_FETCH_LISTS = ("Terrafile", "vendir.yml", "vendir.yaml", "gitman.yml", "jsonnetfile.json")
_WRITES = regex(
    rb">|\b(?:cp|mv|ln|tee|rsync|curl|wget|clone|checkout|filename|write\w*|dest\w*|out\w*)\b| -o "
)
# Code that is handed a file may write it. A folder's name is too often a mere argument.
_HANDS_OVER = regex(rb"\.(?:sh|bash|ps1|py) |\b(?:open|Path)\(|\bcommand *=|\bgenerate_\w+")
# Sure enough for any file: a playbook, a plugin's ConfigMap, `package.json`, Flux's `include`.
_DESTINATION = regex(
    rb"""(?:(?<=[\s&])>>? ?|\b(?:dest|toPath): *|\b(?:cp|mv|rsync|tee)(?: +[^\s;&|]+){0,8} +)"""
    rb"""["']?((?:\{\{[^{}]*\}\}|[^\s"';&|])+)"""
)
_UNKNOWN_START = regex(r"^(?:(?:[^/]*[${][^/]*|\.\.?)/)+")  # variables, `./` or `../`
_COMPUTED_NAME = regex(r"/[${][^/]*$")
# The last step of a path, or the last that is written out.
_LAST_STEP = rb"(?<![\w$.-])(?:%s)(?:\.git)?(?:/?(?![\w./-])|/[^/\s]*[${*])"
_ABSOLUTE = regex(rb"(?:^|\s)/(?:tmp|etc|usr|var|opt)/\S*")
_ASSIGNMENT = regex(rb"\s*(?:export |local |readonly )?(\w+) *(?:[:?]?=|: )")
# Where a pipeline checks out a repository, or Terragrunt generates a file.
_PLACED = regex(
    rb"(?m)^[ -]*(?:repository:|checkout:|generate) .*(?:\n.*){0,5}?\n *path(?::| *=) *(.+)"
)
_MODEL = regex(
    r"[-._](?:\w*tm?pl|j2|jinja|template|envsubst|in|example|sample|dist|jsonnet|cue"
    r"|enc|encrypted|sops|gpg|age)"
)
# A name that `sed` replaces, a secret that is never committed, and what Kluctl renders.
_NEVER_COMMITTED = regex(
    rb"[A-Z]{3,}(?:\.\w+)?|(?i:.*\.dec(?:rypted)?\..*|(?:.*secret.*)?\.env|.*\.(?:pem|key))"
    rb"|helm-rendered\.yaml"
)
_IN_PLACE = regex(rb"\b(?:yq|sed|perl)\b.* (?:-[a-zA-Z]*i|--in-?place)|\bdasel put\b")
_BEFORE_FIXED_END = regex(r"^.*(?:[$*{}][^/]*|(?<![^/])\.\.?)/")
_PASSES_VALUES = regex(rb" (?:-p|--(?:parameter|(?:helm-)?set(?:-string|-file)?|values))[ =]")


def steps(index: Index) -> list[str]:
    """List the scripts and pipelines."""
    scripts = (one for one in index.listed if "." not in names.name_of(one))
    found = {one for one in scripts if index.searchable(one).startswith(b"#!")}
    return sorted(found.union(filter(_STEPS.search, index.listed)))


def command_lines(index: Index, word: str) -> list[bytes]:
    """List the lines of scripts and pipelines that hold a word."""
    wanted = word.encode(errors="replace")
    naming = (one for one in map(index.searchable, index.once(steps)) if wanted in one)
    return [line for data in naming for line in lines_of(data) if wanted in line]


def passes_values(index: Index, command: str) -> bool:
    """Whether a command gives a release more values than its files show."""
    return any(map(_PASSES_VALUES.search, command_lines(index, command)))


def may_be_made(index: Index, missing: str) -> bool:
    """Whether it has a model beside it, or something seems to write it or its folder."""
    folder, name = names.folder_of(missing), names.name_of(missing)
    lacking = [missing, *(one for one in names.folders_above(missing) if one not in index.folders)]
    words = [names.name_of(one).encode(errors="replace") for one in lacking if one]
    if has_model(index, folder, name) or any(map(_NEVER_COMMITTED.fullmatch, words)):
        return True
    lists = (path for one in _FETCH_LISTS for path in index.by_name.get(one, ()))
    if any(word in index.searchable(path) for path in lists for word in words):
        return True
    if any(_writes(index.searchable(one), words) for one in index.once(steps)):
        return True
    for written in index.once(_destinations):
        steps_to = [written, *names.folders_above(written)]
        if any(_may_be_same(one, other) for one in steps_to for other in lacking):
            return True
        # Whatever is put in its folder under a computed name may be this.
        if _may_be_same(_COMPUTED_NAME.sub("", written), folder):
            return True
    return False


def may_be_overwritten(index: Index, path: str) -> bool:
    """Whether something copies to a file that the project has, or adds to it."""
    return any(_may_be_same(one, path) for one in index.once(_destinations))


def may_be_stamped(index: Index, path: str, key: str) -> bool:
    """Whether something replaces a file, or edits that key of it in place."""
    name = names.name_of(path)
    if may_be_overwritten(index, path) or has_model(index, names.folder_of(path), name):
        return True
    naming = (one for one in map(index.searchable, index.once(steps)) if name.encode() in one)
    edits = (line for one in naming for line in lines_of(one) if _IN_PLACE.search(line))
    for line in (one.decode(errors="replace") for one in edits if key.encode() in one):
        words = [one.strip("\"';") for one in line.split()]
        named = [_BEFORE_FIXED_END.sub("", one) for one in words if one.endswith(name)]
        is_computed = not named and any(one.startswith(("$", "{}")) for one in words[-2:])
        if is_computed or any(_may_be_same(one, path) for one in named):
            return True
    return False


def has_model(index: Index, folder: str, name: str) -> bool:
    """`pool.yaml.tpl`, `pool.template.yaml`, `.env.example`, `key.sops.yaml` or `pool.jsonnet`."""
    stem, suffix = posixpath.splitext(name)
    beside = map(names.name_of, index.folders.get(folder, ([], []))[0])
    return any(
        _MODEL.fullmatch(end)
        for other in beside
        if other.startswith(stem)
        for end in (other.removeprefix(name), other.removeprefix(stem).removesuffix(suffix))
    )


def _writes(script: bytes, words: list[bytes]) -> bool:
    if not any(one in script for one in words):
        return False
    if any(word in path for path in _PLACED.findall(script) for word in words):
        return True
    lines, aliases = list(lines_of(script)), list[bytes]()
    for line in (line for line in lines if any(one in line for one in words)):
        target, colon, _ = line.partition(b":")
        if colon and b"." in words[0] and target.split(b"/")[-1] == words[0]:  # of Make
            return True
        if assigned := _ASSIGNMENT.match(line):
            aliases += (b"$" + opener + assigned[1] for opener in (b"", b"{", b"("))
    signs = (_WRITES, _HANDS_OVER) if b"." in words[0] else (_WRITES,)
    written = (line[at.end() :] for line in lines for one in signs if (at := one.search(line)))
    named = re.compile(_LAST_STEP % b"|".join(map(re.escape, words)))
    if any(named.search(_ABSOLUTE.sub(b" ", rest)) for rest in written):
        return True
    targets = (one for line in lines for one in _DESTINATION.findall(line))
    return any(one.rstrip(b"})") in aliases for one in targets)


def _destinations(index: Index) -> set[str]:
    paths = {*index.once(steps), *filter(names.may_hold_yaml, index.listed)}
    signs = (b" >", b"dest:", b"toPath:", b"cp ", b"mv ", b"rsync ", b"tee ")
    texts = (one for one in map(index.searchable, paths) if any(sign in one for sign in signs))
    found = (one for data in texts for line in lines_of(data) for one in _DESTINATION.findall(line))
    relative = (one.decode(errors="replace") for one in found if not one.startswith(b"/"))
    return {_UNKNOWN_START.sub("", one).rstrip("/") for one in relative}


def _may_be_same(written: str, path: str) -> bool:
    """A script may run in any folder, even above the project."""
    shorter, longer = sorted((written, path), key=len)
    return bool(shorter) and f"/{longer}".endswith(f"/{shorter}")


def lines_of(data: bytes) -> Iterator[bytes]:
    lines = data.replace(b"\\\n", b"").splitlines()
    return (line for line in lines if not line.lstrip().startswith(b"#"))
