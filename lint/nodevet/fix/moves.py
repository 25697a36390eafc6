"""Takes an entry out of its map, and puts it into another."""

from nodevet.core.fixes import MoveEntry, Path, SetValue, node_at
from nodevet.core.source import Span
from nodevet.core.values import Mapping, Value
from nodevet.fix.entries import Entry, Room, is_flow, is_written_in, written_key
from nodevet.fix.lines import editable
from nodevet.fix.scalars import value_set
from nodevet.fix.splices import Splice, UnfixableError
from nodevet.read.placeholders import has_placeholder


def entry_moved(edit: MoveEntry) -> list[Splice]:
    node, room = node_at(edit.root, edit.path), Room.at(edit.new_root, edit.new_path)
    is_at_home = room.mapping is edit.new_root or is_written_in(edit.new_root, room.mapping)
    if not (is_at_home and is_written_in(edit.root, node)):
        raise UnfixableError  # what is meant for one overlay must not land in the base
    parent = node_at(edit.root, edit.path[:-1])
    removal = entry_removed(edit.root, edit.path, keeping=room.mapping)
    if is_flow(parent) or is_flow(room.mapping):
        if "#" in removal.span.written:  # there is no line for the comment
            raise UnfixableError
        value = node.plain() if edit.new_value is None else edit.new_value
        return [removal, room.with_value(value)]
    entry = Entry.of(node)
    lines = _rewritten(entry, node, edit)
    if entry.last != entry.line:
        from nodevet.fix.layout import laid_out

        lines = laid_out(lines, room.step)
    return [removal, room.with_lines(lines)]


def entry_removed(root: Value, path: Path, keeping: Value | None = None) -> Splice:
    """A map that would be left empty goes too, unless it is the one to keep."""
    node, parent = node_at(root, path), node_at(root, path[:-1])
    if not isinstance(parent, Mapping) or parent.open or not node.known:
        raise UnfixableError
    if is_flow(parent):
        return _removed_from_flow(parent, node)
    entry = Entry.of(node)
    removal = entry.first.removed_through(entry.last)
    if entry.opens_item or has_placeholder(removal.span.written) or not _is_all_in(node, removal):
        raise UnfixableError
    if not entry.is_alone or parent is keeping:
        return removal
    if len(parent.entries) > 1 or not is_written_in(root, node):
        raise UnfixableError  # its key would stay with no value, which in a patch deletes the map
    around = Entry.of(parent)
    heading = around.key.file.content[around.key.end : entry.first.start]
    if heading.strip() == ":" and around.last == entry.last and not around.opens_item:
        return around.line.removed_through(around.last)
    return removal


def _is_all_in(node: Value, removal: Splice) -> bool:
    """A patch, a variable or an alias may have given it a part that is written elsewhere."""
    leaves = (one for one in node.walk() if one.text is not None)
    return all(removal.span.contains(leaf.span) for leaf in leaves)


def _removed_from_flow(parent: Mapping, node: Value) -> Splice:
    editable(parent.source[parent.start : parent.start + 1])
    values = list(parent.entries.values())
    index, key = values.index(node), written_key(node)
    if values[index + 1 :]:
        span = Span(key.file, key.start, written_key(values[index + 1]).start)
    else:
        span = Span(key.file, values[index - 1].span.end if index else key.start, node.span.end)
    removal = Splice(span, "")
    if not parent.span.contains(span) or not _is_all_in(node, removal):
        raise UnfixableError
    return removal


def _rewritten(entry: Entry, node: Value, edit: MoveEntry) -> list[str]:
    """Return its lines, with the new key and any new value."""
    lines, line = entry.lines(), entry.line
    rest = line.text[entry.key.end - line.start :]
    if edit.new_value is not None:
        span, new = value_set(SetValue(node, edit.new_value))
        if span.end > line.end:
            raise UnfixableError
        content = line.file.content
        rest = content[entry.key.end : span.start] + new + content[span.end : line.end]
    lines[line.number - entry.first.number] = f"{edit.new_path[-1]}{rest}"
    return lines
