"""Builds expressions from tree-sitter's nodes."""

from collections import deque
from collections.abc import Iterator

from tree_sitter import Node as Tree

from nodevet.core.limits import MAX_DEPTH, TOO_DEEP
from nodevet.core.text import Text
from nodevet.core.values import Primitive, Scalar
from nodevet.read.hcl import syntax
from nodevet.read.hcl.syntax import Expression, HclError, Step
from nodevet.read.hcl.templates import Style, Tag, literals_around

_LEVELS = ("||", "&&", "== !=", "< <= > >=", "+ -", "* / %")
_PRECEDENCE = {operator: n for n, level in enumerate(_LEVELS) for operator in level.split()}
# The grammar groups some operators wrongly, so these are flattened and grouped again.
_WRAPPERS = frozenset(
    {"expression", "operation", "binary_operation", "unary_operation", "conditional"}
    | {"literal_value", "collection_value", "template_expr", "for_expr"}
    | {"index", "splat", "attr_splat", "full_splat"}
)
_DIRECTIVES = frozenset({"template_directive", "template_if", "template_for"})
_TAGS = frozenset(
    {"template_interpolation", "template_if_intro", "template_else_intro", "template_if_end"}
    | {"template_for_start", "template_for_end"}
)
_STEPS = frozenset({"get_attr", "new_index", "legacy_index", ".*", "[*]"})
_KEYWORDS: dict[str, Primitive] = {"true": True, "false": False, "null": None}
_LONGEST_INTEGER = 300


class ExpressionBuilder:
    """The tree's offsets are `shift` more than the source's."""

    def __init__(self, source: Text, shift: int) -> None:
        self._source = source
        self._shift = shift

    def text(self, first: Tree, last: Tree | None = None) -> Text:
        return self._source[first.start_byte - self._shift : (last or first).end_byte - self._shift]

    def expression(self, node: Tree, depth: int = 0) -> Expression:
        try:
            return self._conditional(deque(_flattened(node, _WRAPPERS)), depth + 1)
        except RecursionError:  # it was asked for deep inside an evaluation
            raise HclError(TOO_DEEP) from None

    def template(
        self, node: Tree, start: int, end: int, style: Style, depth: int = 0
    ) -> Expression:
        pieces = (one for child in node.children for one in _flattened(child, _DIRECTIVES))
        tags = [piece for piece in pieces if piece.type in _TAGS]
        first, *rest = literals_around(self._source, start, end, [*map(self._tag, tags)], style)
        at = self._source[start:end]
        if not tags:
            return _string(first)
        is_lone = len(tags) == 1 and tags[0].end_byte - tags[0].start_byte == end - start
        if is_lone and (only := _children(tags[0], "expression")):
            return self.expression(only[0], depth)  # `"${x}"` is x, whatever its type
        return self._parts(at, first, deque(zip(tags, rest, strict=True)), depth)

    def _conditional(self, tokens: deque[Tree], depth: int) -> Expression:
        test = self._binary(tokens, 0, depth)
        if not tokens or tokens[0].type != "?":
            return test
        at = self.text(tokens.popleft())
        yes = self._conditional(tokens, depth + 1)
        tokens.popleft()
        return syntax.Conditional(at, test, yes, self._conditional(tokens, depth + 1))

    def _binary(self, tokens: deque[Tree], lowest: int, depth: int) -> Expression:
        first, last = tokens[0], tokens[-1]
        left = self._term(tokens, depth)
        while tokens and (level := _PRECEDENCE.get(tokens[0].type, -1)) >= lowest:
            operator, depth = tokens.popleft().type, depth + 1
            right = self._binary(tokens, level + 1, depth)
            end = tokens[0].start_byte if tokens else last.end_byte
            at = self._source[first.start_byte - self._shift : end - self._shift].strip()
            left = syntax.Operation(at, operator, (left, right))
        return left

    def _term(self, tokens: deque[Tree], depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise HclError(TOO_DEEP)
        first = tokens.popleft()
        if first.type in ("-", "!"):
            at = self.text(first, tokens[0])
            return syntax.Operation(at, first.type, (self._term(tokens, depth + 1),))
        if first.type == "(":
            subject = self._conditional(tokens, depth + 1)
            tokens.popleft()
        else:
            subject = self._primary(first, depth)
        steps: deque[Tree] = deque()
        while tokens and tokens[0].type in _STEPS:
            steps.append(tokens.popleft())
        if not steps:
            return subject
        return syntax.Traversal(self.text(first, steps[-1]), subject, self._steps(steps, depth))

    def _steps(self, nodes: deque[Tree], depth: int) -> tuple[Step, ...]:
        if depth > MAX_DEPTH:
            raise HclError(TOO_DEEP)
        steps = []
        while nodes:
            node = nodes.popleft()
            if node.type == "[*]":
                steps.append(Step(None, self._steps(nodes, depth + 1)))
            elif node.type == ".*":
                names: deque[Tree] = deque()
                while nodes and nodes[0].type in ("get_attr", "legacy_index"):
                    names.append(nodes.popleft())
                steps.append(Step(None, self._steps(names, depth + 1)))
            elif node.type == "new_index":
                steps.append(Step(self._inner(node, depth)[0]))
            elif node.type == "get_attr":
                steps.append(Step(_string(self.text(node.children[-1]))))
            else:
                steps.append(Step(_string(self.text(node)[1:].strip())))
        return tuple(steps)

    def _primary(self, node: Tree, depth: int) -> Expression:
        at = self.text(node)
        start, end = node.start_byte - self._shift, node.end_byte - self._shift
        match node.type:
            case "variable_expr":
                return syntax.Name(at)
            case "numeric_lit":
                return syntax.Literal(at, Scalar(_number(at), at))
            case "bool_lit" | "null_lit":
                return syntax.Literal(at, Scalar(_KEYWORDS[at.value], at))
            case "string_lit" | "quoted_template":
                first = at.value.index('"') + 1
                return self.template(node, start + first, end - 1, "quoted", depth)
            case "heredoc_template":
                style: Style = "indented" if at.value.startswith("<<-") else "heredoc"
                first, last = at.value.find("\n") + 1, at.value.rfind("\n") + 1
                return self.template(node, start + first, start + last, style, depth)
            case "tuple":
                return syntax.ListOf(at, self._inner(node, depth))
            case "object":
                entries = (self._entry(one, depth) for one in _children(node, "object_elem"))
                return syntax.ObjectOf(at, tuple(entries))
            case "function_call":
                return self._call(node, depth)
        return self._for(node, depth)

    def _inner(self, node: Tree, depth: int) -> tuple[Expression, ...]:
        return tuple([self.expression(child, depth) for child in _children(node, "expression")])

    def _entry(self, node: Tree, depth: int) -> tuple[Expression, Expression]:
        key, value = self._inner(node, depth)
        is_word = isinstance(key, syntax.Name) or key.at.value in _KEYWORDS
        is_bare = self._source.value[node.start_byte - self._shift] not in '("'
        return _string(key.at) if is_word and is_bare else key, value

    def _call(self, node: Tree, depth: int) -> Expression:
        name = self.text(node.children[0]).value
        for given in _children(node, "function_arguments"):
            spread = bool(_children(given, "ellipsis"))
            return syntax.Call(self.text(node), name, self._inner(given, depth), spread)
        return syntax.Call(self.text(node), name, (), False)

    def _for(self, node: Tree, depth: int) -> Expression:
        loop = self._loop(_children(node, "for_intro")[0], depth)
        at, (*key, value) = self.text(node), self._inner(node, depth)
        tests = (self._inner(test, depth)[0] for test in _children(node, "for_cond"))
        grouped = bool(_children(node, "ellipsis"))
        return syntax.For(at, loop, key[0] if key else None, value, next(tests, None), grouped)

    def _loop(self, node: Tree, depth: int) -> syntax.Loop:
        *key, value = (self.text(name).value for name in _children(node, "identifier"))
        return syntax.Loop(key[0] if key else None, value, self._inner(node, depth)[0])

    def _tag(self, node: Tree) -> Tag:
        written = self.text(node).value
        end = node.end_byte - self._shift
        start = end - len(written.lstrip())
        return Tag(start, end, written.lstrip()[2] == "~", written[-2] == "~")

    def _parts(
        self, at: Text, first: Text, tags: deque[tuple[Tree, Text]], depth: int
    ) -> syntax.Template:
        """Read up to the tag that closes the enclosing directive, which is left in `tags`."""
        parts = [_string(first)]
        while tags and not tags[0][0].type.endswith(("_end", "else_intro")):
            tag, after = tags.popleft()
            if tag.type == "template_interpolation":
                parts += self._inner(tag, depth)
            else:
                parts.append(self._directive(tag, after, tags, depth + 1))
                after = tags.popleft()[1]
            parts.append(_string(after))
        return syntax.Template(at, tuple(parts))

    def _directive(
        self, tag: Tree, first: Text, tags: deque[tuple[Tree, Text]], depth: int
    ) -> Expression:
        at = self.text(tag)
        if tag.type == "template_for_start":
            return syntax.Repeat(at, self._loop(tag, depth), self._parts(at, first, tags, depth))
        test, yes = self._inner(tag, depth)[0], self._parts(at, first, tags, depth)
        no = _string(at[:0])
        if tags[0][0].type == "template_else_intro":
            no = self._parts(at, tags.popleft()[1], tags, depth)
        return syntax.Conditional(at, test, yes, no, in_template=True)


def _flattened(node: Tree, wrappers: frozenset[str]) -> Iterator[Tree]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in wrappers:
            pending += reversed(node.children)
        elif node.type != "comment":
            yield node


def _children(node: Tree, kind: str) -> list[Tree]:
    return [child for child in node.children if child.type == kind]


def _string(text: Text) -> Expression:
    return syntax.Literal(text, Scalar.of(text))


def _number(written: Text) -> int | float:
    if written.value.isdigit() and len(written) <= _LONGEST_INTEGER:
        return int(written.value)
    try:
        number = float(written.value)
    except ValueError:
        raise HclError(f"line {written.span().line} has an invalid number") from None
    return int(number) if number.is_integer() else number
