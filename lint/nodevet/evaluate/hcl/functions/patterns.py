"""`replace`, `regex` and `regexall`."""

import re

from nodevet.core.go_patterns import expanded, find_matches
from nodevet.core.text import Text
from nodevet.core.values import Scalar, Sequence, Value
from nodevet.evaluate.hcl.functions.arguments import Call, Function, list_of, string, text
from nodevet.evaluate.hcl.values import EvaluationError, ListOf, NotKnownError, mapping_of, printed


def _matches(call: Call, pattern: str, value: str) -> list[re.Match[str]]:
    found = find_matches(pattern, value, call.scope.run.spend)
    if found is None:
        raise NotKnownError
    return found


def _replace(call: Call, node: Value, old: Value, new: Value) -> Text:
    whole, wanted, replacement = text(node), string(old), printed(new, call.at)
    is_pattern = len(wanted) > 1 and wanted[0] == wanted[-1] == "/"
    found = _matches(call, wanted[1:-1] if is_pattern else re.escape(wanted), whole.value)
    references = replacement.value.count("$") * is_pattern
    call.scope.run.check_length(len(found) * len(replacement) + references * len(whole))
    call.scope.run.spend(len(found) * references)
    return whole.spliced(
        (*match.span(), expanded(replacement, whole, match) if references else replacement)
        for match in found
    )


def _captured(call: Call, whole: Text, match: re.Match[str]) -> Value:
    def group(n: int) -> Value:
        return Scalar(None, call.at) if match[n] is None else Scalar.of(whole.group(match, n))

    if named := match.re.groupindex.items():
        return mapping_of(((Scalar(name, call.at), group(n)) for name, n in named), call.at)
    if match.re.groups:
        return Sequence([group(number + 1) for number in range(match.re.groups)], call.at)
    return group(0)


def _regexall(call: Call, pattern: Value, node: Value) -> Value:
    found = _matches(call, string(pattern), string(node))
    captured = [_captured(call, text(node), match) for match in found]
    return list_of(call, captured) if captured else ListOf([], call.at)


def _regex(call: Call, pattern: Value, node: Value) -> Value:
    for match in _matches(call, string(pattern), string(node)):
        return _captured(call, text(node), match)
    raise EvaluationError("the pattern does not match")


FUNCTIONS: dict[str, Function] = {"replace": _replace, "regex": _regex, "regexall": _regexall}
