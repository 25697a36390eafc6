"""The fields of a kustomization. Kustomize reads their names in any case, and refuses others."""

from functools import cache

from nodevet.core.facts import bundled_json
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import closest, quoted
from nodevet.expand.gitops.flaws import Flaw

_FACTS = bundled_json("facts/kustomize.json")
_FORMS: dict[str, dict[str, str]] = _FACTS["forms"]
_NOUNS = {"text": "a string", "flag": "`true` or `false`", "integer": "a whole number"}


class FormReader:
    """A form is `text`, `flag`, `integer`, `any`, `[form]`, `{form}`, or the name of a record."""

    def __init__(self) -> None:
        self.flaws: list[Flaw] = []
        self.slips: list[Flaw] = []  # those that a lenient reader, such as Flux's, gets past

    def kustomization(self, written: Value) -> Value:
        if written.get("spec").present and written.get("apiVersion").present:
            return written  # an object, such as Flux's, that merely has the file name
        spec = self.read(written, "kustomization", "the kustomization")
        kind, version = spec.get("kind"), spec.get("apiVersion")
        expected = _FACTS["versions"].get(kind.string or "Kustomization")
        if expected is None:
            cause = f"a kustomization cannot have the kind {quoted(kind.string)}"
            self.flaws.append(Flaw(kind.span, cause, "Write `Kustomization` or `Component`."))
        elif version.string and version.string != expected and not kind.unknown:
            cause = f"a {kind.string or 'Kustomization'} cannot have this `apiVersion`"
            self.flaws.append(Flaw(version.span, cause, f"Write `{expected}`."))
        return spec

    def read(self, node: Value, form: str, name: str) -> Value:
        """Return it with the names of its fields as Kustomize spells them."""
        form, _, older = form.partition("|") if form[0] not in "[{" else (form, "", "")
        if node.unknown or node.absent or form == "any" or _is_of(node, older or form):
            return node
        if form[0] == "[" and isinstance(node, Sequence):
            each = f"an item of {name}"
            return node.with_items([self.read(one, form[1:-1], each) for one in node.items])
        if form[0] == "{" and isinstance(node, Mapping):
            for key, value in node.pairs():
                self.read(value, form[1:-1], f"the value of {quoted(key)}")
            return node
        if form in _FORMS and isinstance(node, Mapping):
            return self._record(node, form)
        noun = _NOUNS.get(form, "a list" if form[0] == "[" else "a map")
        needs_quotes = form == "text" and node.text is not None
        remedy = "Put it in quotes." if needs_quotes else f"Write {noun}."
        (self.slips if needs_quotes else self.flaws).append(
            Flaw(node.span, f"{name} is not {noun}", remedy)
        )
        return node

    def _record(self, node: Mapping, form: str) -> Value:
        entries, fields = {}, _FORMS[form]
        for written, value in node.entries.items():
            name = _by_lower_case(form).get(written.lower())
            if name is not None:
                entries[name] = self.read(value, fields[name], f"`{name}`")
            elif not (value.key and value.key.unknown):
                meant = closest(written, fields)
                remedy = f"Write `{meant}`." if meant else "Remove it, or mend its indentation."
                cause = f"Kustomize knows no field {quoted(written)} here"
                self.slips.append(Flaw(value.key_span, cause, remedy))
        return node.with_entries(entries)


def _is_of(node: Value, form: str) -> bool:
    if form == "text":
        return node.string is not None
    return (
        node.boolean if form == "flag" else node.integer if form == "integer" else None
    ) is not None


@cache
def _by_lower_case(form: str) -> dict[str, str]:
    return {name.lower(): name for name in _FORMS[form]}
