"""Which keys a map may have, and which labels may be used."""

from collections.abc import Iterator

from nodevet.core.wording import closest, listed, quoted
from nodevet.resolve.validation.checks.context import CheckContext
from nodevet.resolve.validation.violation import Place, Rename, Replace, Suggestion, Violation

_MOST_SLIPS = 2


def check_keys_among(site: CheckContext) -> Iterator[Violation]:
    for name, place in site.names():
        if name not in site["names"]:
            choices = listed(map(quoted, site["names"]), "or")
            problem = f"{site.place.name} has the key {quoted(name)}, but takes only {choices}"
            yield _with_suggestion(site, place, problem, name, site["names"], "Remove it.")


def check_no_empty_key(site: CheckContext) -> Iterator[Violation]:
    for name, place in site.names():
        if not name:
            problem = f"{site.place.name} has an empty key"
            yield site.fault_in_name(place, problem, "Name it or remove it.")


def check_reserved_names(site: CheckContext) -> Iterator[Violation]:
    prefixes = tuple(site.options.get("prefixes", ()))
    for name, place in site.names():
        if name in site["names"] or name.startswith(prefixes):
            problem = f"{site.place.name} uses {quoted(name)}, which is reserved"
            help = "Remove it: Karpenter or Kubernetes sets it by itself."
            yield site.fault_in_name(place, problem, help)._replace(code="restricted")


def check_label_domain(site: CheckContext) -> Iterator[Violation]:
    """As in the CRDs, a domain is only the end of what stands before the first `/`."""
    domain, allowed = site["domain"], site.options.get("allowed", ())
    for name, place in site.names():
        prefix = name.partition("/")[0]
        if not prefix.endswith(domain) or name in allowed:
            continue
        if not prefix.endswith(tuple(site.options.get("open", ()))):
            problem = (
                f"{site.place.name} uses {quoted(name)}, which is not among the labels "
                f"allowed in the domain {quoted(domain)}"
            )
            help = "Use a well-known label, or a domain of your own."
            violation = _with_suggestion(site, place, problem, name, allowed, help)
            yield violation._replace(code="restricted")


def _with_suggestion(
    site: CheckContext, place: Place, problem: str, name: str, known: list[str], otherwise: str
) -> Violation:
    near = closest(name, known, within=min(_MOST_SLIPS, len(name) // 4))
    if near is None or site.node.get(near).present:
        return site.fault_in_name(place, problem, otherwise)._replace(maybe_new=True)
    suggestion: Suggestion = Replace(near) if place is site.place else Rename(near)
    violation = site.fault_in_name(place, problem, f"Did you mean {quoted(near)}?", suggestion)
    return violation._replace(maybe_new=True)
