"""Takes the comments out of HCL, and out of shell and the formats that comment as it does."""

import tree_sitter_bash
import tree_sitter_hcl
from tree_sitter import Language, Parser, Query, QueryCursor


def without_comments(code: str, *, is_hcl: bool) -> str:
    language = Language((tree_sitter_hcl if is_hcl else tree_sitter_bash).language())
    data = bytearray(code.encode())
    root = Parser(language).parse(bytes(data)).root_node
    for comment in QueryCursor(Query(language, "(comment) @it")).captures(root).get("it", ()):
        data[comment.start_byte : comment.end_byte] = b" " * (comment.end_byte - comment.start_byte)
    return data.decode()
