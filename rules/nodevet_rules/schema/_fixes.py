"""Turns a violation into a finding, and its remedies into a fix."""

import json
from functools import partial

from nodevet.api import (
    Finding,
    KarpenterObject,
    Pool,
    Provider,
    Severity,
    fixes,
)
from nodevet.api.schema import Move, Remove, Rename, Replace, Violation, named
from nodevet.api.wording import quoted

_CLASS_REF = ("spec", "template", "spec", "nodeClassRef")
_FORMER_DEFAULTS: dict[fixes.Path, str] = {
    ("spec", "disruption", "consolidateAfter"): "0s",
    (*_CLASS_REF, "group"): "karpenter.k8s.aws",
    (*_CLASS_REF, "kind"): "EC2NodeClass",
}


def finding_of(subject: KarpenterObject, violation: Violation, message: str) -> Finding:
    span, fix = violation.span, partial(_fix, subject, violation)
    severity, related = violation.severity, violation.related
    field = ".".join(step for step in violation.path if isinstance(step, str))
    cause = violation.sole_cause
    return Finding(span, message, violation.help, severity, related, fix, cause, field=field)


def _fix(subject: KarpenterObject, violation: Violation) -> fixes.Fix | None:
    if violation.severity is Severity.NOTE or _is_contested(subject, violation):
        return None
    if violation.code == "required":
        return _former_default(subject, violation.path)
    node, path = violation.node, violation.path
    value = next((one.value for one in violation.suggestions if isinstance(one, Replace)), None)
    edits: list[fixes.Edit] = [] if value is None else [fixes.SetValue(node, value)]
    match violation.suggestions:
        case [Replace()]:
            is_quoting = isinstance(value, str) and node.string is None
            title = f"Set {named(path)} to {quoted(json.dumps(value) if is_quoting else value)}"
        case [Rename(name), *_]:
            title = f"Rename {named(path)} to {quoted(name)}"
            edits.append(fixes.RenameKey(node, name))
        case [Remove()]:
            title, edits = f"Remove {named(path)}", [fixes.RemoveEntry(subject.written, path)]
        case [Move(target, to_class), *_] if not subject.is_rendered:
            if to_class:
                return _moved_to_class(subject, path, target)
            title = f"Move {named(path)} to {named(target)}"
            edits = [fixes.MoveEntry(subject.written, path, subject.written, target, value)]
        case _:
            return None
    return fixes.Fix(title, edits)


def _former_default(subject: KarpenterObject, path: fixes.Path) -> fixes.Fix | None:
    """Write what v1beta1 took for granted and v1 requires."""
    value = _FORMER_DEFAULTS.get(path)
    if value is None or not isinstance(subject, Pool) or not subject.may_be_given(path):
        return None
    if path[:-1] == _CLASS_REF and not _refers_to_ec2(subject):
        return None
    title = f"Add {quoted(f'{path[-1]}: {value}')}"
    edit = fixes.AddEntry(subject.written, path, value)
    return fixes.Fix(title, [edit])


def _is_contested(subject: KarpenterObject, violation: Violation) -> bool:
    """Whether its new place is taken by an empty key, or wanted by another value."""
    target = violation.target
    if target is None:
        return False
    if target[-1] in dict(fixes.node_at(subject.written, target[:-1]).pairs()):
        return True
    rivals = (one.node for one in subject.violations if one.target == target)
    return any(one.plain() != violation.node.plain() for one in rivals if one is not violation.node)


def _refers_to_ec2(pool: Pool) -> bool:
    reference = pool.class_ref
    if reference.get("kind").present or reference.get("group").present:
        return pool.provider is Provider.EC2
    return ("EC2NodeClass", reference.get("name").string) in pool.deployment.classes_by_name


def _moved_to_class(
    pool: KarpenterObject, path: fixes.Path, target: fixes.Path
) -> fixes.Fix | None:
    """Every pool of the class gets the setting, so all of them must have it already."""
    node_class = pool.node_class if isinstance(pool, Pool) else None
    if node_class is None or node_class.version != pool.version or node_class.is_rendered:
        return None
    value, existing = fixes.node_at(pool.written, path), fixes.node_at(node_class.written, target)
    if existing.present:
        is_same = existing.known and existing.plain() == value.plain()
        title = f"Remove {named(path)}, which {node_class.label} has too"
        return fixes.Fix(title, [fixes.RemoveEntry(pool.written, path)]) if is_same else None
    if any(isinstance(step, int) for step in path) or node_class.patch:
        return None
    others = [fixes.node_at(one.written, path) for one in node_class.pools]
    if any(not one.known or one.plain() != value.plain() for one in others):
        return None
    name = node_class.name
    strangers = (one for one in pool.deployment.scan.pools if not (one.node_class or one.patch))
    if any(one.class_ref.get("name").string in (None, name) for one in strangers):
        return None
    move = fixes.MoveEntry(pool.written, path, node_class.written, target)
    return fixes.Fix(f"Move {named(path)} to {node_class.label}", [move], also_changes=node_class)
