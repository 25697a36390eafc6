"""The files that a kustomization refers to."""

import posixpath
from functools import cached_property

from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.discover.project import Project
from nodevet.expand.gitops.flaws import Flaw, syntax_flaw
from nodevet.expand.references import KUSTOMIZATION_NAMES
from nodevet.expand.targets import Files
from nodevet.read.placeholders import has_placeholder
from nodevet.read.yaml import YamlStream, read_template

_REMOTE = regex(r"[a-z+:]+://|[\w.-]+@[\w.-]+:|(?:[\w-]+\.)+(?:com|org|io)[/:]")
_MAY_LIE_ELSEWHERE = regex(r"::|\.git\b|\?\w+=|^\w+:|<.+>|^~|\\|\b[A-Z]+(?:_[A-Z]+)+\b")
_MAY_BE_SECRET = regex(r"(?<=://)[^/]*@|\?.*")


def kustomization_in(project: Project, folder: str) -> str | None:
    paths = (posixpath.join(folder, name) for name in KUSTOMIZATION_NAMES)
    return next(filter(project.is_file, paths), None)


def is_remote(reference: str) -> bool:
    return _REMOTE.match(reference) is not None


def why_not_found(project: Project, folder: str, reference: str) -> str:
    """Return a clause such as "`../base` does not exist"."""
    if is_remote(reference):
        cause = "is remote"
    elif has_placeholder(reference):
        cause = "holds a placeholder"
    elif project.resolve(folder, reference) is None:
        cause = "leaves the project"
    else:
        cause = "does not exist"
    return f"{quoted(_MAY_BE_SECRET.sub('', reference))} {cause}"


def missing_flaw(project: Project, folder: str, reference: Value, noun: str) -> Flaw | None:
    """Return nothing if a reference that is not found may well be found where it is deployed."""
    written = reference.string
    if not written or is_remote(written) or _MAY_LIE_ELSEWHERE.search(written):
        return None
    if (path := project.resolve(folder, written)) is None:
        return None
    cause = f"the {noun} {quoted(written)} does not exist"
    return Flaw(reference.span, cause, "Mend the path, or remove the entry.", missing=path)


def parse_fault(stream: YamlStream | None) -> str | None:
    if stream is None:
        return "cannot be read"
    faults = (f"does not parse at {one.span}: {one.cause}" for one in stream.failures)
    return next(faults, None)


class Input:
    """YAML that is written in place, in a string or in a file. It is parsed when first needed."""

    def __init__(self, files: Files, written: Value, folder: str | None = None) -> None:
        """With a `folder`, `written` is a path that counts from there."""
        self._files = files
        self._written = written
        self._folder = folder
        self._reference = "" if folder is None or written.text is None else written.text.value
        self.path = None if folder is None else files.find(folder, self._reference)

    @cached_property
    def documents(self) -> list[Value] | None:
        """None if there is a `fault`."""
        if self._is_tree:
            return [self._written]
        return None if self._stream is None or self.fault else self._stream.documents

    @cached_property
    def fault(self) -> str | None:
        if self._folder is not None and self.path is None:
            return why_not_found(self._files, self._folder, self._reference)
        return None if self._is_tree else parse_fault(self._stream)

    def missing(self, noun: str) -> Flaw | None:
        if self._folder is None or self.path is not None:
            return None
        return missing_flaw(self._files, self._folder, self._written, noun)

    def flaw(self, noun: str) -> Flaw | None:
        """Return its `fault`, if Kustomize is sure to meet that."""
        if self.path is not None and self._files.is_folder(self.path):
            cause = f"the {noun} {quoted(self._reference)} is a folder"
            return Flaw(self._written.span, cause, "Name a file.")
        if self._is_tree or self.documents is not None:
            return None
        return self.missing(noun) or syntax_flaw(self._stream, f"the {noun}")

    @property
    def text(self) -> Text | None:
        """All that is written, unless it is a tree or a template."""
        stream = None if self._is_tree else self._stream
        return None if stream is None or stream.conditional else stream.source

    @property
    def _is_tree(self) -> bool:
        return self._folder is None and isinstance(self._written, Mapping | Sequence)

    @cached_property
    def _stream(self) -> YamlStream | None:
        if self._folder is not None:
            return None if self.path is None else self._files.stream(self.path)
        text = self._written.text
        return None if text is None else read_template(text)
