"""Fills in the placeholders for which `--var` or the settings give a value, as CI would."""

from collections.abc import Mapping

from nodevet.core.patterns import regex
from nodevet.core.text import HOLE, Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Scalar, Unknown, Value
from nodevet.read.placeholders import find_placeholders, has_placeholder, string_node
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.scalars import YamlScalar, resolve_plain

# `${NAME}`, `$NAME`, `{{ .NAME }}` or `__NAME__`, perhaps with a default, and with no other code.
_BARE = regex(r"[\W_]+([A-Za-z][\w.-]*?)(?:[\W_]*|(?::?=|:-)(?P<default>.*)\})")
_IN_FLOW = regex(r"\s*[,\]}]")
# Of a helmfile with no environments, which is not rendered.
_FROM_ENVIRONMENT = regex(
    r"""\{\{-? *(?:env|requiredEnv) +"(\w+)"(?: *\| *default +"(?P<default>[^"]*)")? *-?\}\}"""
)


def with_variables(root: Value, variables: Mapping[str, str]) -> Value:
    def filled(leaf: Value) -> Value:
        if not isinstance(leaf, Unknown) or leaf.written is None:
            return leaf
        text = _filled(leaf.written.text, variables)
        if text.value == leaf.written.text.value:
            return leaf
        is_plain = isinstance(leaf.written, YamlScalar) and not leaf.written.style
        if not is_plain or has_placeholder(text.value):
            return string_node(text)
        # The value is pasted into the file, so its quotes, brackets and commas are YAML's.
        if "," in text.value and _IN_FLOW.match(leaf.written.source.value, leaf.written.end):
            return leaf
        if text.value.startswith(("'", '"', "[", "{")):
            stream = read_yaml(text)
            return leaf if stream.failures else stream.first
        return Scalar(resolve_plain(text.value), text)

    return with_leaves(root, filled)


def _filled(text: Text, variables: Mapping[str, str]) -> Text:
    edits = []
    for start, end in find_placeholders(text.value):
        written = text.value[start:end]
        # A script's variable that is not set has left a hole where it stood.
        written = text.span(start, end).written if written == HOLE else written
        bare = _BARE.fullmatch(written) or _FROM_ENVIRONMENT.fullmatch(written)
        is_escaped = text.value[start - 1 : start + 1] == "$$"
        if bare and bare[1] in variables and not is_escaped:
            edits.append((start, end, variables[bare[1]] or bare["default"] or ""))
    return text.spliced(edits)
