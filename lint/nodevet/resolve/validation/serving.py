"""Objects of a kind or `apiVersion` that the API server does not have."""

from collections.abc import Iterator

from nodevet.catalogue import POOLS_AND_CLASSES
from nodevet.core.findings import Severity
from nodevet.core.values import Value
from nodevet.core.versions import Version
from nodevet.core.wording import closest, listed, quoted
from nodevet.resolve.validation import releases
from nodevet.resolve.validation.crds import Crd
from nodevet.resolve.validation.releases import newest_minor, release_name, served_apis
from nodevet.resolve.validation.violation import Place, Replace, Violation

_CODE = "not-served"


def not_served(written: Value, kind: str, api_version: str, version: Version | None) -> Violation:
    """Explain a pair of kind and `apiVersion` that no known release has."""
    root, apis = Place(written), served_apis()
    if not kind:
        return root.child("kind").violates(_CODE, "it has no `kind`", "Add `kind`.")
    problem = f"{quoted(api_version)} has no kind {quoted(kind)}"
    homes = [api for api, kinds in apis.items() if kind in kinds]
    near = closest(kind, apis.get(api_version, ()), within=2)
    if near and not homes:
        help = f"Did you mean {quoted(near)}?"
        return root.child("kind").violates(_CODE, problem, help, Replace(near))
    if homes:
        help = f"Write {listed(map(quoted, homes), 'or')}, and the fields of that version."
        violation = root.child("apiVersion").violates(_CODE, problem, help)
    else:
        help = "Correct it or, if it is newer than this nodevet, pass its CRD with `--crd`."
        violation = root.child("kind").violates(_CODE, problem, help)
    if version and version.minor > newest_minor():
        return violation.under_newer(version)
    return violation


def damaged_api_version(manifest: Value, kind: str) -> Violation:
    """Explain an `apiVersion` that is missing, or of no group that has the object's kind."""
    homes = [api for api, kinds in served_apis().items() if kind in kinds]
    help = f"Write {listed([quoted(f'apiVersion: {api}') for api in homes], 'or')}."
    root, written = Place(manifest), manifest.get("apiVersion")
    if written.present:
        shown = ascii(written.text.value)[1:-1] if written.text else written.plain()
        problem = f"{quoted(shown)} has no kind {quoted(kind)}"
        return root.child("apiVersion").violates(_CODE, problem, help)
    key = closest("apiVersion", (name for name, _ in manifest.pairs()))
    instead = f", only {quoted(ascii(key)[1:-1])}" if key and key != "apiVersion" else ""
    violation = root.child(key or "kind").violates(_CODE, f"it has no `apiVersion`{instead}", help)
    return violation._replace(at_key=True)


def not_in_release(
    written: Value, kind: str, api_version: str, version: Version
) -> Iterator[Violation]:
    serving = releases.releases_serving(api_version, kind)
    later = [release for release in serving if release > version.numbers]
    # When a pool or class is too old for a release, `deprecated-api` says so.
    if not later and kind in POOLS_AND_CLASSES:
        return
    problem = f"Karpenter {version.described} serves no {kind} of {quoted(api_version)}"
    help = f"Upgrade to {release_name(later[-1])} or later first." if later else "Migrate it to v1."
    violation = Place(written).child("apiVersion").violates(_CODE, problem, help)
    yield violation._replace(severity=version.at_most(Severity.ERROR))


def not_in_crd(written: Value, version: str, crd: Crd) -> Violation:
    problem = f"its version is {quoted(version)}, not {listed(map(quoted, crd.versions), 'or')}"
    help = "Migrate the object, or install the CRD that it was written for."
    violation = Place(written).child("apiVersion").violates(_CODE, problem, help)
    return violation._replace(judge=f"the CRD in {crd.path}")
