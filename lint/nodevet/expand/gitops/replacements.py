"""`replacements`: a field of one object, copied into others."""

from nodevet.core.limits import MAX_USER_DATA_BYTES
from nodevet.core.source import Related
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.expand.gitops.build import Moment
from nodevet.expand.gitops.fields import Change, Walk, dotted_steps, fits, looked_up
from nodevet.expand.gitops.resources import Resource, literal
from nodevet.expand.gitops.selectors import Selector
from nodevet.read.placeholders import string_node
from nodevet.read.yaml import read_yaml
from nodevet.read.yaml.emit import to_yaml
from nodevet.read.yaml.scalars import resolve_plain

_DEFAULT_PATH = "metadata.name"


class Replacement:
    def __init__(self, written: Value) -> None:
        self._written = written
        self._where = written.place

    def __call__(self, resources: list[Resource], moment: Moment) -> list[Resource]:
        value: Value | None = None
        for target in self._written.get("targets").items if resources else ():
            selector = Selector(target.get("select"))
            rejects = [Selector(one) for one in target.get("reject").items]
            results = []
            for one in resources:
                is_sure = selector.selects(one)
                if is_sure is not False and not any(reject.rejects(one) for reject in rejects):
                    value = value or self._value(moment)
                    if value.unknown and value.text is None:
                        moment.skip(one, self._written, "the replacement's source is out of sight")
                    one = self._copied(value if is_sure else Unknown(self._where), one, target)
                results.append(one)
            resources = results
        return resources

    def _value(self, moment: Moment) -> Value:
        source = self._written.get("source")
        if source.absent and self._written.get("sourceValue").present:
            return self._written.get("sourceValue")
        selector = Selector(source)
        found = [one for one in moment.of_kind(selector.kind) if selector.selects_identity(one)]
        if len(found) != 1 or found[0].kind == "Secret":
            return Unknown(self._where)
        path = literal(source.get("fieldPath")) or _DEFAULT_PATH
        value = looked_up(found[0].root, dotted_steps(path))
        if delimiter := literal(source.get("options", "delimiter")):
            parts = value.text.split(delimiter) if isinstance(value, Scalar) else []
            index = source.get("options", "index").integer or 0
            return Scalar.of(parts[index]) if 0 <= index < len(parts) else Unknown(self._where)
        return value if value.present else Unknown(self._where)

    def _copied(self, value: Value, resource: Resource, target: Value) -> Resource:
        options, root = target.get("options"), resource.root
        walk = Walk(
            lambda old: self._written_over(old, value, options),
            self._where,
            create=options.get("create").boolean is True,
            enter_text=_inside_text,
        )
        for path in [literal(one) for one in target.get("fieldPaths").items] or [_DEFAULT_PATH]:
            steps = dotted_steps(path)
            if isinstance(value, Mapping | Sequence) and not fits(root, value, len(steps)):
                return resource.in_doubt()
            root = walk.changed(root, steps) if steps else root
        return resource.becomes(root, Related(self._written.span, "filled in by this replacement"))

    def _written_over(self, old: Value, value: Value, options: Value) -> Value:
        text = value.text
        if text is None or isinstance(old, Mapping | Sequence):
            return value
        if delimiter := literal(options.get("delimiter")):
            parts = (old.text or text[:0]).split(delimiter)
            index = options.get("index").integer or 0
            parts[max(index, 0) : max(index + 1, 0)] = [text]
            text = Text.join(parts, delimiter)
        if len(text) > MAX_USER_DATA_BYTES:
            return Unknown(self._where)
        # Only the characters are copied: a field that was a string stays one.
        new = string_node(text)
        is_string = old.string is not None or old.unknown
        if is_string or new.unknown or not text.value:
            return new
        return Scalar(resolve_plain(text.value), text)


def _inside_text(node: Value, change: Change) -> Value:
    """A path may go on into YAML that a string holds, such as the values of a chart."""
    inner = None if node.text is None else read_yaml(node.text).first
    if not isinstance(inner, Mapping | Sequence):
        return node
    return string_node(to_yaml(change(inner)))
