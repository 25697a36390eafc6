from collections.abc import Iterator

from nodevet.api import Finding, Machine, Rule, Severity, inventory, listed

RULE = Rule("unknown-ami-release", Severity.WARNING, "A pinned AMI release is not known to exist")


@RULE.on(Machine)
def check(machine: Machine) -> Iterator[Finding]:
    for image in machine.images:
        if image.release and (pin := inventory.Pin.of(machine, image)).is_unknown:
            yield Finding(
                image.release_span,
                f"{machine.label} pins {pin}, which is not a known release: if AWS published "
                "none of that name, the pin finds no AMI and no node launches.",
                f"Check it for a typing error. Nearest known: {listed(pin.neighbours())}.",
            )
