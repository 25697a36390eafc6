from collections.abc import Iterator

from nodevet.api import Finding, Machine, Rule, Severity
from nodevet.api.inventory import Inventory, PinnedImage, triggering_workloads
from nodevet_rules.versions._advisories import described, fixes, severity_of
from nodevet_rules.versions._remedies import replaces_nodes

RULE = Rule("known-bad-ami", Severity.ERROR, "A pinned AMI release has known faults")


@RULE.on(Machine)
def check(machine: Machine) -> Iterator[Finding]:
    if not any(image.release for image in machine.images):
        return
    for pinned in Inventory(machine).images:
        if not pinned.hits:
            continue
        version, severity = pinned.kubernetes, severity_of(pinned.hits)
        if version and pinned.breaks_only_on_this_kubernetes:
            severity = version.at_most(severity)
        on = f" on Kubernetes {version.described}" if version else ""
        yield Finding(
            pinned.image.release_span,
            f"{machine.label} pins {pinned.pin}, which{on} {described(pinned.hits)}",
            f"{_move(pinned)}{replaces_nodes(machine)} {fixes(pinned.hits)}",
            severity,
            triggering_workloads(machine.deployment, (h.advisory for h in pinned.hits)),
        )


def _move(pinned: PinnedImage) -> str:
    advisories = [hit.advisory for hit in pinned.hits]
    fixable = [one for one in advisories if one.fixed_in]
    faults = [one for one in fixable if not one.is_vulnerability]
    all_of_them = "it" if len(advisories) == 1 else "them all"
    if fixable != advisories:
        all_of_them = "all that have a known fix"
    clean, working = pinned.nearest_free_of(fixable), pinned.nearest_free_of(faults)
    nearest = "the nearest later release known to be free of"
    if working and working != clean:
        further = f", or to {clean}, which is free of {all_of_them}" if clean else ""
        return f"Move to {working}, {nearest} the {'faults' if faults[1:] else 'fault'}{further}."
    if clean:
        return f"Move to {clean}, {nearest} {all_of_them}."
    minor = f" for Kubernetes {pinned.pin.minor}" if pinned.pin.minor else ""
    newest = pinned.pin.newer_release()
    return (
        f"No later release{minor} is known to be free of {'them all' if advisories[1:] else 'it'}: "
        f"move to the newest image that you can{f' ({newest} or later)' if newest else ''}."
    )
