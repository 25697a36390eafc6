"""Chooses the schemas that judge an object, and how much their verdict weighs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from nodevet.catalogue import KINDS
from nodevet.core.findings import Severity
from nodevet.core.source import Related
from nodevet.core.versions import Version
from nodevet.expand.model import Unquoted
from nodevet.resolve.validation import serving
from nodevet.resolve.validation.bundled import bundled_schemas
from nodevet.resolve.validation.crds import Crd, Crds, given_crds, indexed, schema_of
from nodevet.resolve.validation.releases import newest_minor, release_name, releases_serving
from nodevet.resolve.validation.result import SchemaResult, best_match
from nodevet.resolve.validation.schema import Schema, unevaluated_rules
from nodevet.resolve.validation.violation import Replace, Violation

if TYPE_CHECKING:
    from nodevet.resolve.deployment import Deployment
    from nodevet.resolve.objects import KarpenterObject


def violations_of(subject: KarpenterObject) -> list[Violation]:
    """List every reason for which the API server would refuse to create the object."""
    return list(map(_with_flux_in_mind, _violations(subject)))


def _with_flux_in_mind(violation: Violation) -> Violation:
    node = violation.node
    values = (one.value for one in violation.suggestions if isinstance(one, Replace))
    wants_text = any(isinstance(value, str) for value in values)
    if not isinstance(node, Unquoted) or not (wants_text and violation.code == "type"):
        return violation
    value = node.text.value
    help = (
        "Flux drops the quotes around a variable, so put them into its value: "
        f'`\'"{value}"\'`, or in a default `${{NAME:="{value}"}}`.'
    )
    return violation._replace(help=help, suggestions=())


def _violations(subject: KarpenterObject) -> list[Violation]:
    if subject.document.inferred:
        return _of_lifetime(subject)
    written = subject.written.get("apiVersion")
    if not written.unknown and written.string != f"{subject.group}/{subject.version}":
        return [] if subject.patch else [serving.damaged_api_version(subject.written, subject.kind)]
    if subject.version is None or subject.written.get("kind").unknown:
        reason = f"no schema judged {subject.label}, as its `apiVersion` or `kind` is a placeholder"
        subject.deployment.scan.diagnostics.skip(subject.span.path, reason)
        return []
    if not subject.kind and subject.written.get("spec").absent:  # chart values, perhaps
        return []
    api_version = f"{subject.group}/{subject.version}"
    if crds := _crds_of(subject.deployment).get((subject.group, subject.kind)):
        return _by_crds(subject, api_version, subject.version, crds)
    if not releases_serving(api_version, subject.kind):
        violation = serving.not_served(
            subject.written, subject.kind, api_version, subject.karpenter
        )
        return [] if subject.patch else [violation]
    if subject.karpenter is None:
        return _by_releases(subject, api_version)
    return list(_by_version(subject, api_version, subject.karpenter))


def _of_lifetime(subject: KarpenterObject) -> list[Violation]:
    """A chart that is out of sight decides the shape, but hardly turns `30d` into hours."""
    lifetime = subject.written.get("spec", "template", "spec", "expireAfter")
    api_version = f"{subject.group}/{subject.version}"
    if not (lifetime.string and releases_serving(api_version, subject.kind)):
        return []
    found = _by_releases(subject, api_version)
    return [one._replace(severity=Severity.WARNING) for one in found if one.node is lifetime]


@lru_cache(maxsize=4)
def _crds_of(deployment: Deployment) -> Crds:
    """Those of `--crd` take the place of the deployment's own, kind by kind."""
    documents = deployment.manifests(KINDS["crd"])
    given = given_crds(tuple(deployment.scan.options.crd_files), deployment.scan.diagnostics)
    return indexed(one.root for one in documents if not one.patch) | given


def _by_crds(
    subject: KarpenterObject, api_version: str, version: str, crds: list[Crd]
) -> list[Violation]:
    served = [crd.versions[version] for crd in crds if version in crd.versions]
    if not served:
        return [] if subject.patch else [serving.not_in_crd(subject.written, version, crds[0])]
    diagnostics = subject.deployment.scan.diagnostics
    schemas = (schema_of(one, api_version, subject.kind, diagnostics) for one in served)
    result = best_match(subject.written, schemas, patch=subject.patch)
    related = tuple(Related(one.span, "the CRD") for one in served)
    judge = f"the CRD in {result.schema.origin}"
    violations = [one._replace(judge=judge, related=related) for one in result.violations]
    if result.schema.has_unevaluated_rules and releases_serving(api_version, subject.kind):
        violations += _in_place_of_cel(subject, result)
    return violations


def _in_place_of_cel(subject: KarpenterObject, by_crd: SchemaResult) -> Iterator[Violation]:
    """Yield what our own checks find where the CRD has rules that cannot be evaluated.

    The CRD may be newer than they are, so a name that its rules mention may be a new one.
    """
    reported = {one.path for one in by_crd.violations}
    schemas = _nearest_to(by_crd.schema, subject.karpenter)
    for one in best_match(subject.written, iter(schemas), patch=subject.patch).failed_checks:
        rules = unevaluated_rules(by_crd.schema.tree, one.path)
        if rules and one.path not in reported:
            names = one.names_used if one.maybe_new else ()
            if not any(name in rule for name in names for rule in rules):
                yield one


def _nearest_to(crd: Schema, version: Version | None) -> list[Schema]:
    """Our schemas with a CRD's fields, else all; and of those the version's, if it has one."""
    schemas = list(bundled_schemas(crd.api_version, crd.kind))
    alike = [one for one in schemas if one.spec_fields == crd.spec_fields] or schemas
    own = bundled_schemas(crd.api_version, crd.kind, version.numbers) if version else ()
    return [one for one in own if one in alike] or alike


def _by_releases(
    subject: KarpenterObject, api_version: str, numbers: tuple[int, ...] = ()
) -> list[Violation]:
    schemas = bundled_schemas(api_version, subject.kind, numbers)
    return best_match(subject.written, schemas, patch=subject.patch).violations


def _by_version(
    subject: KarpenterObject, api_version: str, version: Version
) -> Iterator[Violation]:
    if not releases_serving(api_version, subject.kind, version.numbers):
        if not subject.patch:
            yield from serving.not_in_release(subject.written, subject.kind, api_version, version)
        yield from _by_releases(subject, api_version)
        return
    violations = _by_releases(subject, api_version, version.numbers)
    # What an object suffers with no version at all does not rest on our guess at one.
    anyway = _by_releases(subject, api_version) if violations and version.inferred_from else []
    regardless = {one.identity for one in anyway}
    is_newer = version.minor > newest_minor()
    judging = release_name(newest_minor()) if is_newer else version.described
    judge = f"the CRD of Karpenter {judging}"
    for one in violations:
        if one.maybe_new and is_newer:
            yield one.under_newer(version)
        elif one.identity in regardless:
            yield one
        else:
            yield one._replace(severity=version.at_most(Severity.ERROR), judge=judge)
            if one.is_unknown_field:  # the releases that have the field may refuse its value
                yield from (other for other in anyway if other.path[: len(one.path)] == one.path)
