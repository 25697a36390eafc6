"""Runs tree-sitter-hcl, within guards, and builds blocks from its tree."""

import re
from functools import cache, partial

import tree_sitter
import tree_sitter_hcl

from nodevet.core.diagnostics import Flaw
from nodevet.core.limits import MAX_DEPTH, MIB, SCAN_LIMIT, TOO_DEEP
from nodevet.core.text import Text
from nodevet.read.hcl.expressions import ExpressionBuilder
from nodevet.read.hcl.syntax import Attribute, Block, Body, Expression, HclError

MAX_HCL_CHARACTERS = MIB
_MOST_SYNTAX_NODES = 1_000_000

# The grammar lacks `1e3`. Values are read from the source, so the mask needs only the shape.
_EXPONENT = re.compile(r"(?<![\w.])[0-9]+[eE][-+]?[0-9]+\b")
_NOT_PRINTABLE_ASCII = re.compile(r"[^\t\n\r -~]")
# A sign of what the grammar lets pass: a missing comma, an empty `${}`, a line end in quotes.
_SUSPECT = re.compile(
    r'(?m)(?:[=:] +(?:"[^"\n]*"|[\w.]+)|[\]})]) +(?:"[\w-]+"|(?!if\b|in\b)[\w-]+|\("\w+"\)) ?[=:] '
    r'|\$\{\s*\}|= "[^"\n]*$'
)
_MARKER = "END_OF_THE_TEMPLATE_FILE"


def parse_body(source: Text) -> Body:
    """Read a configuration file. Raises HclError."""
    root = _parse(source, "", "\n")
    return _body(root, ExpressionBuilder(source, 0), 0)


def parse_template(source: Text) -> Expression:
    """Read a template file. Raises HclError."""
    # The grammar has no entry for a bare template, so it is read as a heredoc.
    opening = f"t = <<{_MARKER}\n"
    node = _parse(source, opening, f"\n{_MARKER}\n")
    if found := overlooked_fault(source, is_template=True):
        raise HclError(f"line {found.span.line} is not valid HCL", found)
    while node.type != "heredoc_template":
        node = node.named_children[-1]
    return ExpressionBuilder(source, len(opening)).template(node, 0, len(source), "file")


def overlooked_fault(source: Text, *, is_template: bool = False) -> Flaw | None:
    """Find a fault in a text that parses."""
    return _malformed(source, is_template) if _SUSPECT.search(source.value) else None


def _malformed(source: Text, is_template: bool) -> Flaw | None:
    from nodevet.read.hcl.faults import malformed

    return malformed(source, is_template=is_template)


@cache
def _parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_hcl.language()))


def _parse(source: Text, before: str, after: str) -> tree_sitter.Node:
    if len(source) > MAX_HCL_CHARACTERS:
        raise HclError(f"it has more than {MAX_HCL_CHARACTERS:,} characters (the limit for HCL)")
    # One byte a character, so that the tree's byte offsets count code points.
    mask = _NOT_PRINTABLE_ASCII.sub("_", source.value).replace(_MARKER, _MARKER.lower())
    mask = _EXPONENT.sub(lambda number: "0" * len(number[0]), mask)
    mask = mask.replace("$${", "___").replace("%%{", "___")  # the grammar misreads `$$${`
    root = _parser().parse(f"{before}{mask}{after}".encode()).root_node
    SCAN_LIMIT.spend(root.descendant_count, 200 * root.descendant_count)
    if root.has_error:
        offset = min(max(_first_error(root) - len(before), 0), len(source))
        certain = _malformed(source, bool(before))
        raise HclError(f"line {source.span(offset, offset).line} is not valid HCL", certain)
    if root.descendant_count > _MOST_SYNTAX_NODES:
        raise HclError(f"its syntax has more than {_MOST_SYNTAX_NODES:,} parts (the limit for HCL)")
    return root


def _first_error(node: tree_sitter.Node) -> int:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    # An error node may start with whole blocks that were read well.
    rest = (child for child in node.children if child.type not in ("block", "body", "comment"))
    return next(rest, node).start_byte


def _body(parent: tree_sitter.Node, builder: ExpressionBuilder, depth: int) -> Body:
    if depth > MAX_DEPTH:
        raise HclError(TOO_DEEP)
    body, repeats = Body({}, []), list[Text]()
    for holder in parent.children:
        for node in holder.children if holder.type == "body" else ():
            if node.type == "attribute":
                name = builder.text(node.children[0])
                value = next(child for child in node.children if child.type == "expression")
                build = partial(builder.expression, value)
                repeats += [name] * (name.value in body.attributes)
                body.attributes[name.value] = Attribute(name, builder.text(value), build)
            elif node.type == "block":
                body.blocks.append(_block(node, builder, depth))
                repeats += body.blocks[-1].body.repeats
    return body._replace(repeats=tuple(repeats)) if repeats else body


def _block(node: tree_sitter.Node, builder: ExpressionBuilder, depth: int) -> Block:
    words = [child for child in node.children if child.type in ("identifier", "string_lit")]
    kind, *labels = (builder.text(word).value.strip('"') for word in words)
    header = builder.text(words[0], words[-1])
    return Block(kind, tuple(labels), header, _body(node, builder, depth + 1))
