from nodevet.api import Finding, Findings, Pool, Related, Rule, Severity
from nodevet.api.capacity import is_label_key, is_label_value
from nodevet.api.wording import quoted

RULE = Rule(
    "nodepool-fails-validation",
    Severity.ERROR,
    "The controller rejects a NodePool that the API server accepts",
)

_NAME = "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end"


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    if not pool.is_provisioner:
        yield from _repeated_taints(pool)
        yield from _invalid_label_keys(pool)
        yield from _invalid_values(pool)


def _rejected(pool: Pool, cause: str) -> str:
    return f"{pool.label} {cause}, so the controller leaves the pool out of scheduling."


def _repeated_taints(pool: Pool) -> Findings:
    seen: dict[tuple[str, str], int] = {}
    spec = pool.node_spec
    taints = (*spec.get("taints").items, *spec.get("startupTaints").items)
    for position, taint in enumerate(taints):
        key, effect = taint.get("key").string, taint.get("effect").string
        if key is None or effect is None:
            continue
        earliest = seen.setdefault((key, effect), position)
        first = taints[earliest]
        if earliest != position and not pool.may_never_meet(first.get("key"), taint.get("key")):
            yield Finding(
                taint.span,
                _rejected(pool, f"has the taint {quoted(f'{key}:{effect}')} twice"),
                "Keep one: a key and effect may appear once across `taints` and `startupTaints`.",
                related=[Related(first.span, "first set here")],
            )


def _invalid_label_keys(pool: Pool) -> Findings:
    for key, value in pool.node_metadata.get("labels").pairs():
        if not is_label_key(key):
            yield Finding(
                value.key_span,
                _rejected(pool, f"has the invalid label key {quoted(key)}"),
                f"A key is an optional lower-case domain and `/`, then {_NAME}.",
            )


def _invalid_values(pool: Pool) -> Findings:
    for requirement in pool.capacity.listed:
        for value, node in requirement.pairs():
            # What a comparison or a bare number gets wrong, the API server rejects.
            is_listed = requirement.term.operator in ("In", "NotIn") and node.string is not None
            if is_listed and not is_label_value(value):
                yield Finding(
                    node.span,
                    _rejected(pool, f"lists {quoted(value)}, which is not a label value"),
                    f"Write each value as an item of its own, with no wildcard: {_NAME}.",
                )
