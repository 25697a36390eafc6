"""`replacements`: a field of one object, copied into others."""

from functools import partial

from nodevet.core.limits import MAX_USER_DATA_BYTES
from nodevet.core.source import Related
from nodevet.core.text import Text
from nodevet.core.trees import opened
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.expand.gitops.build import Moment
from nodevet.expand.gitops.field_paths import Walk, looked_up, steps_of
from nodevet.expand.gitops.fields import fits
from nodevet.expand.gitops.flaws import Flaw, StepError
from nodevet.expand.gitops.resources import PLACES_OF_NOTES, Resource, literal
from nodevet.expand.gitops.scalars import Held, Tag, characters_of, overwritten, with_shares_changed
from nodevet.expand.gitops.selectors import Selector

_DEFAULT_PATH = "metadata.name"
_NOT_FOR_DELIMITER = "`delimiter` cannot split a map or list"


class Replacement:
    def __init__(self, written: Value) -> None:
        self._written = written
        self._where = written.place

    def __call__(self, resources: list[Resource], moment: Moment) -> list[Resource]:
        if not (resources or moment.has_everything):
            return resources
        if flaw := self._flaw():
            moment.refuse(flaw)
            return [one.in_doubt() for one in resources]
        value = self._value(moment) if moment.has_everything else None
        for target in self._written.get("targets").items:
            selector = Selector(target.get("select"))
            rejects = [Selector(one) for one in target.get("reject").items]
            results = []
            for one in resources:
                is_sure = selector.is_target(one)
                if (
                    is_sure is not False
                    and (by_labels := selector.selects_metadata(one)) is not True
                ):
                    is_sure = by_labels
                if is_sure is not False and not any(reject.rejects(one) for reject in rejects):
                    value = value or self._value(moment)
                    if type(value) is Unknown and value.text is None:
                        moment.skip(one, self._written, "the replacement's source is out of sight")
                    is_source = self._is_source(value, one)
                    for path in _paths_of(target):
                        one = self._copied(value, one, target, path, moment, is_sure=bool(is_sure))
                        value = self._taken_again(value, one) if is_source else value
                results.append(one)
            resources = results
        return resources

    def _flaw(self) -> Flaw | None:
        written = self._written
        if written.open or written.unknown:
            return None
        if written.get("source").present == written.get("sourceValue").present:
            cause = "a replacement needs one of `source` and `sourceValue`"
            return Flaw(written.span, cause, "Give it one.")
        if written.get("targets").absent:
            return Flaw(written.span, "a replacement has no `targets`", "Give it one.")
        for target in written.get("targets").items:
            if target.get("select").absent:
                return Flaw(target.span, "a replacement's target has no `select`", "Give it one.")
            for selector in (target.get("select"), *target.get("reject").items):
                if flaw := Selector(selector).flaw:
                    return flaw
        return None

    def _value(self, moment: Moment) -> Value:
        source = self._written.get("source")
        if source.absent:
            given = self._written.get("sourceValue")  # it loses its quotes
            return Held(given, given.string, Tag.NONE, is_quoted=False) if given.string else given
        selector = Selector(source)
        found = list(filter(selector.is_source, moment.of_kind(selector.kind)))
        if len(found) > 1 and all(one.is_certain for one in found):
            cause = f"the source of a replacement fits {len(found)} objects"
            mentions = tuple(one.mention for one in found)
            return self._refused(Flaw(source.span, cause, "Name one.", mentions), moment)
        if not found and moment.is_sure_to_lack(selector.kind, *source.children):
            cause, sources = (
                "the source of a replacement fits no object",
                moment.sources(selector.kind),
            )
            return self._refused(
                Flaw(source.span, cause, "Mend its kind and name.", sources), moment
            )
        if len(found) != 1 or found[0].kind == "Secret" or not source.known:
            return Unknown(self._where)
        try:
            return _taken(found[0], source) or Unknown(self._where)
        except StepError as error:
            where = source.get("fieldPath") if source.get("fieldPath").present else source
            moment.failed(found[0], where, "the replacement", error)
            return _Lost(self._where) if found[0].is_certain else Unknown(self._where)

    def _refused(self, flaw: Flaw, moment: Moment) -> Value:
        moment.refuse(flaw)
        return _Lost(self._where)

    def _is_source(self, value: Value, resource: Resource) -> bool:
        """A whole scalar is not copied first, so what overwrites it reaches the later targets."""
        source = self._written.get("source")
        is_whole = source.present and not literal(source.get("options", "delimiter"))
        return is_whole and isinstance(value, Scalar) and bool(Selector(source).is_source(resource))

    def _taken_again(self, value: Value, resource: Resource) -> Value:
        path = literal(self._written.get("source", "fieldPath")) or _DEFAULT_PATH
        now = looked_up(resource.root, steps_of(path))
        return now if isinstance(now, Scalar | Unknown) else value

    def _copied(
        self,
        value: Value,
        resource: Resource,
        target: Value,
        written: Value,
        moment: Moment,
        *,
        is_sure: bool,
    ) -> Resource:
        options, origin = (
            target.get("options"),
            Related(self._written.span, "filled in by this replacement"),
        )
        if not is_sure:
            value, resource = Unknown(self._where), resource.in_doubt()
        steps = steps_of(path := literal(written))
        if isinstance(value, Mapping | Sequence) and not fits(resource.root, value, len(steps)):
            return resource.in_doubt()
        walk = Walk(
            partial(self._written_over, value, options, written),
            self._where,
            create=options.get("create").boolean is True,
        )
        try:
            if not steps or (root := walk.changed(resource.root, steps)) is None:
                remedy = "Mend the path, or set `options.create`."
                raise StepError(f"it has no {quoted(path)}", remedy)
            resource = resource.becomes(with_shares_changed(root), origin)
            resource = resource.forgotten() if steps in PLACES_OF_NOTES else resource
        except StepError as error:
            resource = moment.failed(resource, written, "the replacement", error)
        return resource

    def _written_over(self, value: Value, options: Value, path: Value, old: Value) -> Value:
        text, delimiter = characters_of(value), literal(options.get("delimiter"))
        is_tree = isinstance(old, Mapping | Sequence)
        if is_tree or (isinstance(old, Absent) and isinstance(value, Mapping | Sequence)):
            if delimiter:
                raise StepError(_NOT_FOR_DELIMITER, "Remove it, or mend the path.")
            return value
        if text is None:
            if value.unknown or old.unknown:
                return value
            text = self._where[:0]  # of a map or list, a single value takes nothing
        if delimiter:
            parts = (characters_of(old) or text[:0]).split(delimiter)
            index = options.get("index").integer or 0
            parts[max(index, 0) : max(index + 1, 0)] = [text]
            text = Text.join(parts, delimiter)
        return (
            Unknown(self._where)
            if len(text) > MAX_USER_DATA_BYTES
            else overwritten(old, text, path)
        )


class _Lost(Unknown):
    """The value of a source that is already refused."""

    __slots__ = ()


def _paths_of(target: Value) -> list[Value]:
    return [*target.get("fieldPaths").items] or [Scalar(_DEFAULT_PATH, target.place)]


def _taken(resource: Resource, source: Value) -> Value | None:
    """Return None if it is out of sight."""
    path = literal(source.get("fieldPath")) or _DEFAULT_PATH
    value = looked_up(resource.root, steps := steps_of(path))
    if resource.earlier and steps in PLACES_OF_NOTES:
        value = opened(value)
    if value.absent or (
        isinstance(value, Mapping | Sequence) and value.known and not value.children
    ):
        raise StepError(f"it has nothing at {quoted(path)}", "Mend the path, or set the field.")
    delimiter, text = literal(source.get("options", "delimiter")), characters_of(value)
    if value.unknown and (delimiter or text is None):
        return None
    if not delimiter:
        return value
    if text is None:
        raise StepError(_NOT_FOR_DELIMITER, "Remove it, or mend the path.")
    parts, index = text.split(delimiter), source.get("options", "index").integer or 0
    if not 0 <= index < len(parts):
        raise StepError(f"{quoted(path)} has no part {index}", "Mend `options.index`.")
    part = overwritten(value, parts[index], source)  # it keeps the type and quotes of the whole
    if isinstance(part, Held):
        part.share = None
    return part
