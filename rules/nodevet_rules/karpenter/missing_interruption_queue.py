from collections.abc import Iterator

from nodevet.api import Controller, Finding, Findings, Pool, Provider, Rule, Severity, Value
from nodevet.api.capacity import labels
from nodevet.api.lifecycle import is_set
from nodevet.api.wording import quoted

RULE = Rule(
    "missing-interruption-queue", Severity.NOTE, "Karpenter is not told of interruptions in time"
)

_KEY = "settings.interruptionQueue"
_OLD_KEY = "settings.aws.interruptionQueueName"
_EFFECT = "so a spot node that is reclaimed disappears without being drained"


@RULE.on(Controller)
def check(controller: Controller) -> Findings:
    if controller.environment("INTERRUPTION_QUEUE"):
        return
    keys = [_OLD_KEY, _KEY] if controller.reads_aws_settings else [_KEY]
    places = [controller.values.get(*key.split(".")) for key in keys]
    if queue := next(filter(is_set, places), None):
        yield from _not_a_name(controller, queue)
    elif misplaced := next(_misplaced(controller.values), None):
        path, value = misplaced
        yield Finding(
            value.key_span,
            f"{controller.label} sets {quoted(path)}, which the chart ignores, {_EFFECT}.",
            f"Move the queue's name to `{keys[0]}`.",
            Severity.WARNING,
        )
    elif not any(place.unknown for place in places) and not _may_be_handled_elsewhere(controller):
        spot = next(filter(_asks_for_spot, _pools_of(controller)), None)
        although = f" although {spot.label} asks for spot" if spot else ""
        yield Finding(
            places[0].key_span,
            f"{controller.label} has no interruption queue{although}, {_EFFECT}.",
            f"Create the SQS queue with its EventBridge rules, and name it in `{keys[0]}`.",
            Severity.WARNING if spot else Severity.NOTE,
            spot.places("asks for spot") if spot else [],
        )


def _not_a_name(controller: Controller, queue: Value) -> Findings:
    written = queue.text.value if queue.text else ""
    if written.startswith(("arn:", "https://", "http://")):
        form, separator = ("an ARN", ":") if written.startswith("arn:") else ("a URL", "/")
        yield Finding(
            queue.span,
            f"{controller.label} gives its interruption queue as {form}, so Karpenter, which "
            "looks the queue up by name, cannot find it.",
            f"Keep only what follows the last `{separator}`.",
            Severity.WARNING,
        )


def _misplaced(values: Value) -> Iterator[tuple[str, Value]]:
    for parent in (("settings",), ("settings", "aws"), ()):
        for name, value in values.get(*parent).pairs():
            if name.lower().startswith("interruptionqueue") and is_set(value):
                yield ".".join((*parent, name)), value


def _may_be_handled_elsewhere(controller: Controller) -> bool:
    sources = controller.values.get("controller", "envFrom")
    if controller.partial or sources.unknown or sources.items:
        return True
    return controller.deployment.scan.has_termination_handler


def _pools_of(controller: Controller) -> Iterator[Pool]:
    """A pool that is deployed with another controller is that one's."""
    scan = controller.deployment.scan
    others = {one.deployment.home for one in scan.controllers} - {controller.deployment.home}
    return (one for one in scan.pools if one.deployment.home not in others)


def _asks_for_spot(pool: Pool) -> bool:
    terms = (one.term for one in pool.capacity.on(labels.CAPACITY_TYPE))
    names_spot = any(term.operator == "In" and "spot" in term.values for term in terms)
    return names_spot and pool.provider is Provider.EC2
