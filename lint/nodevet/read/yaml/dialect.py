"""What kubectl, Helm and Kustomize read, and libyaml does not. No edit changes a text's length."""

import re
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.source import UNDECODABLE
from nodevet.read.yaml.masking import NOTHING, twin

# Kubernetes cuts a stream at these lines before it parses anything.
_DOCUMENT_START = regex(r"(?m)^\ufeff?---(?=[\s#]|$)|(?<=\n\.\.\.\n)(?=apiVersion|kind)")
# Each part may then open with a byte order mark, and nothing is read past its `...`.
_PASSED_OVER = regex(
    r"\A---(?:#.*\n\ufeff?|[ \t]*(?:#.*)?\n\ufeff)"
    r"|(?<=\n\.\.\.)(?=\s)(?!\n(?:apiVersion|kind))(?s:.*?)(?=\n---|\Z)"
)
_JSON_START = regex(r'\s*\{\s*"')
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON_TOKEN = regex(rf"{_STRING}|[{{}}]")
_JSON_ODDITY = regex(rf"({_STRING})(\s+:)?")
_NOT_YAML = regex(r"\\\\|\\u[dD][89a-fA-F]\w\w|[\x7f-\x9f\ufffe\uffff]")
_QUOTED_REST = regex(r'(?s)(?:[^"\\]|\\.)*+')
_ESCAPE = regex(r"(?s)\\.")
_NEXT_OBJECT = regex(r"\s*(?:\{|\Z)")


def parts_of(value: str, start: int, end: int) -> list[tuple[int, int]]:
    """Return the ranges of the documents, be they JSON objects that follow one another."""
    cuts = [mark.start() for mark in _DOCUMENT_START.finditer(value, start + 1, end)]
    cuts = [cut for cut in cuts if cut < end]
    if not cuts and _JSON_START.match(value, start, end):
        return list(_objects(value, start, end))
    return list(zip([start, *cuts], [*cuts, end], strict=True))


def _objects(value: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    depth, start = 0, value.index("{", start)
    for token in _JSON_TOKEN.finditer(value, start, end):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0 and (following := _NEXT_OBJECT.match(value, token.end(), end)):
            yield start, token.end()
            if not following[0].endswith("{"):
                return
            start = following.end() - 1
    yield start, end


def tolerated(part: str, fault: int) -> str:
    """Return a document that libyaml failed on, rewritten if Go's parsers would go on there."""
    if part.startswith("\\'", fault) and (rest := _QUOTED_REST.match(part, fault)):
        plain = _ESCAPE.sub(lambda one: NOTHING + "'" if one[0] == "\\'" else one[0], rest[0])
        return part[:fault] + plain + part[rest.end() :]
    if _JSON_START.match(part):
        return _JSON_ODDITY.sub(_as_yaml, part)
    if part[fault : fault + 1] == ":" and part[fault + 1 : fault + 2] in tuple(",?[]{}"):
        return part[:fault] + twin(":") + part[fault + 1 :]
    return _PASSED_OVER.sub(lambda found: "\n" * len(found[0]), part)


def _as_yaml(string: re.Match[str]) -> str:
    def replaced(odd: re.Match[str]) -> str:
        return odd[0] if odd[0] == "\\\\" else UNDECODABLE if len(odd[0]) == 1 else "\\ufffd"

    return _NOT_YAML.sub(replaced, string[1]) + (string[2] or "")[::-1]
