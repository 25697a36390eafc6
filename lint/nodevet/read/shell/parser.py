"""Turns tree-sitter's view of a script's skeleton into statements."""

import re
from collections.abc import Iterable
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from nodevet.core.limits import MAX_DEPTH, SCAN_LIMIT, UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.read.shell import syntax as sh
from nodevet.read.shell.quoting import Skeleton, skeleton_of

_MAX_PIPES = 2000  # recovering from an error in a longer pipeline exhausts tree-sitter's memory
_MOST_SYNTAX_NODES = 400_000
_PIPE = regex(r"(?<!\|)\|(?!\|)")
_LEADING_TABS = regex(r"^\t+", re.MULTILINE)
_OPERATOR = regex(r"([0-9]*)(<<<|<<|&>>?|>>|[<>][&|]?)")
_BACKGROUND = regex(r" *&(?![&>])")
_SIMPLE = frozenset({"command", "declaration_command", "unset_command"})
_KEYWORDS = frozenset({"then", "elif", "else", "fi", "do", "done", "esac", "{", "}", "[["})
_BLOCKS = {
    "compound_statement": sh.Runs.ALWAYS,
    "subshell": sh.Runs.ALWAYS,
    "negated_command": sh.Runs.ALWAYS,
    "while_statement": sh.Runs.ALWAYS,
    "c_style_for_statement": sh.Runs.ALWAYS,
    "do_group": sh.Runs.AFTER_TEST,
    "case_item": sh.Runs.IN_BRANCH,
    "elif_clause": sh.Runs.IN_BRANCH,
    "else_clause": sh.Runs.IN_BRANCH,
    "ERROR": sh.Runs.IN_BRANCH,
}


def parse_script(text: Text) -> sh.Script:
    """Read what can be read. Raises UnreadableError only past a limit."""
    skeleton = skeleton_of(text.value)
    if skeleton.code.count("|") > _MAX_PIPES and len(_PIPE.findall(skeleton.code)) > _MAX_PIPES:
        raise UnreadableError(f"its shell has more than {_MAX_PIPES:,} pipes (the limit)")
    root = _parser().parse(f"{skeleton.code}\n".encode()).root_node
    SCAN_LIMIT.spend(3 * root.descendant_count, 100 * root.descendant_count)
    if root.descendant_count > _MOST_SYNTAX_NODES:
        raise UnreadableError(f"its shell has more than {_MOST_SYNTAX_NODES:,} parts (the limit)")
    builder = _Builder(text, skeleton)
    body = builder.statements([root] if root.is_error else root.children, 0)
    fault = skeleton.fault or _first_error(root)
    return sh.Script(text, body, fault, fault is not None or builder.has_stray_keyword)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _first_error(node: Node) -> sh.ShellFault | None:
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return sh.ShellFault(node.start_byte, "nodevet cannot parse it as shell")


class _Builder:
    def __init__(self, text: Text, skeleton: Skeleton) -> None:
        self.has_stray_keyword = False  # tree-sitter takes it for a command
        self._text = text
        self._skeleton = skeleton
        self._redirects_of: dict[int, list[Node]] = {}

    def statements(self, nodes: Iterable[Node], depth: int) -> list[sh.Statement]:
        if depth > MAX_DEPTH:
            raise UnreadableError(f"its shell is nested more than {MAX_DEPTH} levels (the limit)")
        return [
            one for node in nodes if node.is_named and (one := self._statement(node, depth + 1))
        ]

    def _statement(self, node: Node, depth: int) -> sh.Statement | None:
        redirects = self._redirects_of.pop(node.id, []) if self._redirects_of else []
        if node.type in _SIMPLE:
            return self._simple(node, node.children + redirects)
        compound = self._compound(node, depth)
        if compound is None or not redirects:
            return compound
        trailing = self._simple(node, redirects)
        return sh.Block(trailing.text, [compound], trailing.redirects)

    def _compound(self, node: Node, depth: int) -> sh.Statement | None:
        kind = node.type
        if kind in _BLOCKS:
            return self._block(node, node.children, depth, _BLOCKS[kind])
        if kind == "pipeline":
            return sh.Pipeline(self.statements(node.children, depth))
        if kind == "function_definition":
            name = node.child_by_field_name("name") or node
            body = self.statements(node.children_by_field_name("body"), depth)
            return sh.Function(self._slice(name).value, body)
        if kind == "list":
            return self._list(node, depth)
        if kind == "if_statement":
            return self._branches(node, depth)
        if kind == "case_statement":
            return self._cases(node, depth)
        if kind == "for_statement":
            return self._loop(node, depth)
        return self._redirected(node, depth) if kind == "redirected_statement" else None

    def _block(self, node: Node, inside: list[Node], depth: int, runs: sh.Runs) -> sh.Block:
        return sh.Block(self._slice(node), self.statements(inside, depth), [], runs)

    def _list(self, node: Node, depth: int) -> sh.Block:
        """`a && b && c` nests to the left. It is flattened, so that its length is no depth."""
        later: list[Node] = []
        first = node
        while first.type == "list" and first.named_children:
            first, *rest = first.named_children
            later += reversed(rest)
            first = self._without_redirects(first)
        tested = self._block(node, later[::-1], depth, sh.Runs.AFTER_TEST)
        return sh.Block(tested.text, [*self.statements([first], depth), tested], [])

    def _branches(self, node: Node, depth: int) -> sh.Block:
        parts = node.children
        then = next((i for i, part in enumerate(parts) if part.type == "then"), 0)
        others = [part for part in parts if part.type in ("elif_clause", "else_clause")]
        inside = [part for part in parts[then:] if part not in others]
        arm = self._block(node, inside, depth, sh.Runs.IN_BRANCH)
        body = [*self.statements(parts[:then], depth), arm, *self.statements(others, depth)]
        return sh.Block(arm.text, body, [])

    def _cases(self, node: Node, depth: int) -> sh.Block:
        """The subject is expanded, as an assignment's value is."""
        block = self._block(node, node.children, depth, sh.Runs.ALWAYS)
        subjects = self._words(node.children_by_field_name("value"))
        block.body[:0] = (sh.Simple(word, ["_=" + word], [], []) for word in subjects)
        return block

    def _loop(self, node: Node, depth: int) -> sh.Loop:
        variable = self._slice(node.child_by_field_name("variable") or node).value
        body = self._block(node, node.children_by_field_name("body"), depth, sh.Runs.ALWAYS)
        return sh.Loop(variable, self._words(node.children_by_field_name("value")), body)

    def _redirected(self, node: Node, depth: int) -> sh.Statement | None:
        if (body := self._without_redirects(node)) is node:
            return self._simple(node, node.children)
        return next(iter(self.statements([body], depth)), None)

    def _without_redirects(self, node: Node) -> Node:
        """tree-sitter hangs a redirection on a whole list or pipeline. It is the last command's."""
        body = node.child_by_field_name("body") if node.type == "redirected_statement" else None
        if body is None:
            return node
        last = body
        while last.type in ("list", "pipeline", "negated_command") and last.named_children:
            last = last.named_children[-1]
        redirects = (child for child in node.children if child.type == "file_redirect")
        self._redirects_of.setdefault(last.id, []).extend(redirects)
        return body

    def _simple(self, node: Node, parts: list[Node]) -> sh.Simple:
        words: list[Node] = []
        redirects: list[sh.Redirect] = []
        for part in parts:
            if part.type == "file_redirect":
                target, *more = part.children_by_field_name("destination") or [part]
                redirects += self._redirect(part, target)
                words += more
            else:
                words.append(part)
        end = (parts[-1] if parts else node).end_byte
        text = self._text[node.start_byte : end]
        written = self._words(words)
        if written and written[0].value in _KEYWORDS:
            self.has_stray_keyword = True
        first = 0
        while first < len(written) and sh.ASSIGNMENT.match(written[first].value):
            first += 1
        in_background = _BACKGROUND.match(self._skeleton.code, end) is not None
        is_chained = self._follows_operator(node.start_byte)
        return sh.Simple(
            text, written[:first], written[first:], redirects, in_background, is_chained
        )

    def _follows_operator(self, offset: int) -> bool:
        code = self._skeleton.code  # its comments and here-documents are blank
        while offset and code[offset - 1].isspace():
            offset -= 1
        return code.endswith(("|", "|&", "&&"), 0, offset)

    def _redirect(self, node: Node, target: Node) -> list[sh.Redirect]:
        operator = _OPERATOR.match(self._text.value, node.start_byte)
        if operator is None:
            return []
        document = self._skeleton.here_documents.get(operator.start(2))
        if document is None:
            return [sh.Redirect(operator[2], operator[1], self._slice(target))]
        body = self._text[document.start : document.end]
        if document.strips_tabs:
            body = body.sub(_LEADING_TABS, lambda _: "")
        return [sh.Redirect("<<", operator[1], body, document.expands)]

    def _words(self, nodes: list[Node]) -> list[Text]:
        """Nodes with no space between them are one word."""
        words = []
        left = right = 0
        for node in nodes:
            start, end = node.byte_range
            if start != right and end > start:
                if right > left:
                    words.append(self._text[left:right])
                left, right = start, end
            elif start == right:
                right = end
        return [*words, self._text[left:right]] if right > left else words

    def _slice(self, node: Node) -> Text:
        return self._text[node.start_byte : node.end_byte]
