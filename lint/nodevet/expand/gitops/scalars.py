"""Scalars as Kustomize holds them: characters, a type, and quotes, which all change separately.

It reads YAML 1.2, where `yes` is text and `2026-01-01` a time, and quotes its output to match.
"""

from __future__ import annotations

from enum import Enum, auto

from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Primitive, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.flaws import StepError
from nodevet.read.placeholders import has_placeholder
from nodevet.read.yaml.builder import Overriding
from nodevet.read.yaml.emit import to_yaml
from nodevet.read.yaml.scalars import YamlScalar, key_name, resolve_plain

_DATE = regex(r"(\d{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])")
_FLOW_GOES_ON = regex(r"\s*[,}]")
_FIRST_WITH_EXPONENT, _LAST_EXACT = 10**6, 2**53  # of whole numbers that Go prints as floats
_COMPUTED = "="  # in place of a style: its source holds the characters, and no YAML


class Tag(Enum):
    NONE = auto()  # of a field that was created: its characters decide
    TEXT = auto()
    INTEGER = auto()
    FLOAT = auto()
    BOOLEAN = auto()
    DATE = auto()
    NULL = auto()


_TAGS = {str: Tag.TEXT, int: Tag.INTEGER, float: Tag.FLOAT, bool: Tag.BOOLEAN}


class Share(NamedTuple):
    """A label that is added in several places is one scalar, so a change to one changes all."""

    token: object
    changes: int = 0


class Held(YamlScalar):
    """A scalar that Kustomize no longer holds as it is written. `value` is what it would print."""

    __slots__ = ("characters", "clash", "is_quoted", "share", "tag")

    def __init__(self, written: Value, characters: str, tag: Tag, *, is_quoted: bool) -> None:
        natural, value = _resolved(characters)
        if tag is Tag.TEXT or (is_quoted and tag in (natural, Tag.NONE)):
            value = characters
        elif isinstance(value, float) and value.is_integer():
            value = int(value)
        style = written.style if isinstance(written, YamlScalar) else _COMPUTED
        super().__init__(value, written.source, written.start, written.end, style)
        self.key = written.key
        self.characters = characters
        self.tag = tag
        self.is_quoted = is_quoted
        self.share: Share | None = None
        self.clash: StepError | None = None  # raised if it is still there when it is printed

    @property
    def text(self) -> Text:
        if self.style == _COMPUTED:
            return self.place.becomes(self.characters if self.string is None else self.string)
        return super().text


def characters_of(node: Value) -> Text | None:
    text = node.text
    if text is None or not isinstance(node, Scalar) or text.value == _characters(node):
        return text
    return text.becomes(_characters(node))


def tag_of(node: Value) -> Tag:
    if isinstance(node, Held):
        return node.tag
    if isinstance(node, YamlScalar) and not node.style and not _is_tagged(node):
        return _resolved(_characters(node))[0]
    return _TAGS.get(type(node.plain()), Tag.NULL if node.absent else Tag.TEXT)


def is_blank(node: Value) -> bool:
    """Whether it is a null that is not spelt out."""
    is_null = node.absent and isinstance(node, YamlScalar) and tag_of(node) in (Tag.NULL, Tag.NONE)
    return is_null and not _characters(node)


def is_quoted(node: Value) -> bool:
    if isinstance(node, Unknown) and node.written:
        node = node.written
    if isinstance(node, Held):
        return node.is_quoted
    return isinstance(node, YamlScalar) and bool(node.style)


def as_text(node: Value) -> Value:
    """Return it as a label or annotation, which is made a string."""
    if node.unknown or (node.string is not None and tag_of(node) is Tag.TEXT):
        return node
    characters = _characters(node)
    return Held(node, characters, Tag.TEXT, is_quoted=_looks_typed(characters))


def as_setting(node: Value) -> Value:
    """Return a string of a kustomization, which is read as YAML 1.1 and loses its quotes."""
    if not isinstance(node, Scalar):
        return node
    characters = "" if node.absent else key_name(node.value)
    return Held(node, characters, Tag.TEXT, is_quoted=_looks_typed(characters))


def set_over(old: Value, new: Value) -> Value:
    """Return a scalar that takes the place of another, and so its quotes or lack of them."""
    if not isinstance(new, Scalar) or new.absent:
        return new
    tag, characters = tag_of(new), _characters(new)
    if old is new or old.absent:
        quotes = is_quoted(new) or (tag in (Tag.TEXT, Tag.NONE) and _is_typed_in_1_1(characters))
    else:
        quotes = is_quoted(old)
    if old is not new and _share_of(old):
        return _succeeding(old, Held(new, characters, tag, is_quoted=quotes))
    if quotes == is_quoted(new):
        return new
    held = Held(new, characters, tag, is_quoted=quotes)
    held.clash, held.share = (new.clash, new.share) if isinstance(new, Held) else (None, None)
    return held


def shared(label: Value) -> Value:
    if isinstance(label := label.under(label.key), Held):
        label.share = Share(object())
    return label


def with_shares_changed(root: Value) -> Value:
    """Return an object in which each shared scalar is as it was last changed."""
    found = [(share, one) for one in root.walk() if (share := _share_of(one)) and share.changes]
    last = {share.token: one for share, one in sorted(found, key=lambda pair: pair[0].changes)}

    def current(leaf: Value) -> Value:
        share = _share_of(leaf)
        return last.get(share.token, leaf) if share else leaf

    return with_leaves(root, current) if last else root


def _share_of(node: Value) -> Share | None:
    return node.share if isinstance(node, Held) else None


def _succeeding(old: Value, new: Held) -> Held:
    if share := _share_of(old):
        new.share = share._replace(changes=share.changes + 1)
    return new


def overwritten(old: Value, text: Text, where: Value) -> Value:
    """Return a scalar with other characters, as a replacement leaves it: its type stays."""
    if has_placeholder(text.value):
        return Unknown.holding(Scalar.of(text))
    tag = tag_of(old) if isinstance(old, Scalar) else Tag.TEXT if old.unknown else Tag.NONE
    new = Held(Scalar.of(text), text.value, tag, is_quoted=is_quoted(old))
    natural = _resolved(text.value)[0]
    if tag not in (Tag.NONE, Tag.TEXT, natural) and (tag, natural) != (Tag.FLOAT, Tag.INTEGER):
        field = quoted(old.key.plain()) if old.key else "an item"
        cause = f"the replacement's value does not have the type of {field} ({tag.name.lower()})"
        new.clash = StepError(cause, "Give the field a string as its first value.", where.span)
    return _succeeding(old, new)


def as_read(node: Value) -> Value:
    """Return a tree in which the key `on` is not `true`, and `<<` overrides nothing."""
    if isinstance(node, Sequence):
        items = list(map(as_read, node.items))
        return node if items == node.items else node.with_items(items)
    if not isinstance(node, Mapping):
        return node
    written = node.entries | node.overridden if isinstance(node, Overriding) else node.entries
    entries = {
        _characters(one.key) if one.key and one.key.boolean is not None else name: as_read(one)
        for name, one in written.items()
    }
    if "$patch" in entries and len(node.entries) == len([*node.pairs()]) + 1:  # no placeholder
        return Mapping(entries, node.source, node.start, node.end).under(node.key)
    return node if entries == node.entries else node.with_entries(entries)


def under_bare_key(name: str, value: Value) -> Value:
    """Kustomize writes the key of a label or annotation without quotes."""
    key = value.key
    if key is None or key.unknown or _resolved(name)[0] is Tag.TEXT:
        return value
    return value.under(Held(key, name, Tag.NONE, is_quoted=False))


def printed(root: Value) -> Value:
    """Return an object as its reader gets it from Kustomize. Raises `StepError`."""
    return with_leaves(root, _printed, _with_checked_keys)


def from_json(root: Value) -> Value:
    """Return an object that went through JSON, and so lost all needless quotes."""
    return with_leaves(root, _from_json, _with_text_keys)


def from_list(item: Value) -> Value:
    """Return an item of a List, which is read again from JSON, with every string in quotes."""

    def reread(leaf: Value) -> Value:
        if leaf.string is None:
            return _from_json(leaf, as_float=False)
        return leaf if is_quoted(leaf) else Held(leaf, leaf.string, Tag.TEXT, is_quoted=True)

    return with_leaves(item, lambda leaf: reread(leaf if is_blank(leaf) else _printed(leaf)))


def _printed(leaf: Value) -> Value:
    if isinstance(leaf, Held):
        if leaf.clash:
            raise leaf.clash
    elif is_blank(leaf):  # within braces, it is printed as `''`
        if _FLOW_GOES_ON.match(leaf.source.value, leaf.end):
            return Held(leaf, "", Tag.TEXT, is_quoted=True)
    elif isinstance(leaf, YamlScalar) and not leaf.style:
        may_differ = isinstance(leaf.value, bool) or (leaf.string or "")[4:5] == "-"
        if may_differ and _resolved(characters := _characters(leaf))[1] != leaf.value:
            return Held(leaf, characters, tag_of(leaf), is_quoted=False)
    return leaf


def _with_checked_keys(node: Mapping) -> Mapping:
    for one in node.entries.values():
        key = one.key
        if isinstance(key, YamlScalar) and key.string is None and tag_of(key) is not Tag.TEXT:
            cause = f"the key {quoted(_characters(key))} is read as a number or boolean"
            raise StepError(cause, "Put it in quotes, or choose another.", key.span)
    return node


def _with_text_keys(node: Mapping) -> Mapping:
    entries = {
        name: one.under(Scalar(name, one.key.place))
        for name, one in node.entries.items()
        if isinstance(one.key, YamlScalar) and one.key.string is None
    }
    return node.with_entries(node.entries | entries) if entries else node


def _from_json(leaf: Value, *, as_float: bool = True) -> Value:
    if not isinstance(leaf, Scalar):
        return leaf
    if leaf.string is None:
        characters, quotes = key_name(leaf.value), False
        if as_float and _FIRST_WITH_EXPONENT <= abs(leaf.integer or 0) <= _LAST_EXACT:
            from nodevet.core.go_floats import shortest

            characters = shortest(float(characters))
        tag = _resolved(characters)[0]
    else:
        characters, tag = leaf.string, Tag.TEXT
        if type(leaf) is YamlScalar and not leaf.style and not _DATE.fullmatch(characters):
            return leaf
        quotes = "\n" in characters or _looks_typed(characters) or to_yaml(leaf).value != characters
    is_same = (characters, tag, quotes) == (_characters(leaf), tag_of(leaf), is_quoted(leaf))
    if is_same and not _share_of(leaf):
        return leaf
    return Held(leaf, characters, tag, is_quoted=quotes)


def _characters(node: Value) -> str:
    if isinstance(node, Held):
        return node.characters
    if node.string is not None or not isinstance(node, Scalar):
        return node.string or ""
    if not isinstance(node, YamlScalar):
        return key_name(node.value)
    written = node.source.value[node.start : node.end]
    return written.partition(" ")[2].strip() if written.startswith(("&", "!")) else written


def _is_tagged(node: Value) -> bool:
    return node.source.value.startswith("!", node.start)


def _resolved(characters: str) -> tuple[Tag, Primitive]:
    value = resolve_plain(characters)
    if isinstance(value, bool) and characters.lower() not in ("true", "false"):
        return Tag.TEXT, characters
    if isinstance(value, str) and value[4:5] == "-" and (date := _DATE.fullmatch(value)):
        return Tag.DATE, f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}T00:00:00Z"
    return _TAGS.get(type(value), Tag.NULL), value


def _is_typed_in_1_1(characters: str) -> bool:
    return characters != "" and not isinstance(resolve_plain(characters), str)


def _looks_typed(characters: str) -> bool:
    return _is_typed_in_1_1(characters) or _DATE.fullmatch(characters) is not None
