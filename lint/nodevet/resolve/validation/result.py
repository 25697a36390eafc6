"""One object against one schema, or against several of which any may be the right one."""

from collections.abc import Iterator
from functools import cached_property

from nodevet.core.limits import MAX_FINDINGS
from nodevet.core.values import Value
from nodevet.resolve.validation.checks import failed_checks
from nodevet.resolve.validation.checks.metadata import faults_of_name
from nodevet.resolve.validation.schema import Schema
from nodevet.resolve.validation.violation import Violation
from nodevet.resolve.validation.walk import Walk


class SchemaResult:
    """Counts the faults quickly, and explains them only when asked."""

    def __init__(self, root: Value, schema: Schema, *, patch: bool) -> None:
        self.schema = schema
        self._root = root
        self._patch = patch
        self._walk = walk = Walk(root, schema.tree, patch=patch)
        self._failed = [*failed_checks(walk, patch=patch), *(() if patch else faults_of_name(root))]
        errors = schema.count_errors(walk.data)
        self._errors = len(list(schema.errors(walk.data))) if errors is None else errors
        self.faults = len(walk.unknown) + len(walk.missing) + len(self._failed) + self._errors

    @property
    def violations(self) -> list[Violation]:
        return self._explained if self.faults else []

    @cached_property
    def _explained(self) -> list[Violation]:
        from nodevet.resolve.validation.fields import (  # most scans need neither
            unknown_field,
            without_advice,
        )
        from nodevet.resolve.validation.keywords import keyword_violations, missing_field

        walk, schema = self._walk, self.schema
        # Advice is slow, and no more than these are listed at a time.
        advised, rest = walk.unknown[:MAX_FINDINGS], walk.unknown[MAX_FINDINGS:]
        found = [unknown_field(place, parent, schema, self._root) for place, parent in advised]
        found += (without_advice(place, schema) for place, _ in rest)
        found += (missing_field(place, tree) for place, tree in walk.missing)
        if self._errors:
            found += keyword_violations(walk, schema, patch=self._patch)
        # A value of the wrong form breaks its checks too, which says nothing new.
        malformed = {violation.path for violation in found}
        failed = {one.identity: one for one in self._failed if one.path not in malformed}
        return [*found, *map(self._minding_new_fields, failed.values())]

    def _minding_new_fields(self, failed: Violation) -> Violation:
        """A term that lacks every known field may have a new one instead."""
        parents = (place.path[:-1] for place, _ in self._walk.unknown)
        is_excused = failed.code == "at-least-one" and failed.path in parents
        return failed._replace(maybe_new=True) if is_excused else failed

    @property
    def failed_checks(self) -> list[Violation]:
        """The violations of what a CRD states in CEL."""
        failed = {one.identity for one in self._failed}
        return [one for one in self.violations if one.identity in failed]


def best_match(root: Value, schemas: Iterator[Schema], *, patch: bool) -> SchemaResult:
    """Find a schema that accepts the object, or else one that finds fewer of the first's faults."""
    best = SchemaResult(root, next(schemas), patch=patch)
    while best.violations and (schema := next(schemas, None)):
        result = SchemaResult(root, schema, patch=patch)
        if result.faults < best.faults and _identities(result) < _identities(best):
            best = result
    return best


def _identities(result: SchemaResult) -> set[object]:
    return {violation.identity for violation in result.violations}
