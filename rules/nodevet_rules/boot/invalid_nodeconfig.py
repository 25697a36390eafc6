from nodevet.api import OS, Finding, Findings, LaunchConfig, Mapping, Rule, Severity
from nodevet.api.boot import NODE_CONFIG_TYPE, Mismatch, NodeConfig, has_placeholder
from nodevet.api.wording import closest, listed, quoted
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "invalid-nodeconfig",
    Severity.ERROR,
    "nodeadm rejects a NodeConfig, or ignores part of it",
    syntax=True,
)

_IDENTITY = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}
_CLUSTER_FIELDS = ("name", "apiServerEndpoint", "certificateAuthority", "cidr")
_FAILS = "so nodeadm fails and the node never joins"
_REFUSED = "so eksctl does not create the node group"


@RULE.on(LaunchConfig)
@minding_other_users()
def check(launch: LaunchConfig) -> Findings:
    configs = launch.boot.node_configs
    if not configs or launch.os not in (OS.AL2023, None) or launch.mismatch:
        return
    for config in configs:
        if config.part and config.part.content_type not in (None, NODE_CONFIG_TYPE):
            continue  # nodeadm never sees it
        findings = [*_unreadable(config, launch)] or [*_in_fields(config, launch)]
        yield from (one._replace(help=one.help + launch.edit_warning) for one in findings)
    if launch.is_custom and not launch.boot.has_unseen_code:
        yield from _missing_cluster(configs, launch)


def _unreadable(config: NodeConfig, launch: LaunchConfig) -> Findings:
    part, stream = config.part, config.stream
    if stream.failures and not has_placeholder(stream.source.value):
        problem = stream.failures[0]
        is_relabelled = launch.family is not None and part is not None and part.content_type is None
        lost = "so Karpenter labels it a shell script and its settings are lost"
        outcome = lost if is_relabelled else _REFUSED if _is_rewritten(config, launch) else _FAILS
        message = f"This NodeConfig is not valid YAML ({problem.cause}), {outcome}."
        severity = Severity.WARNING if is_relabelled else Severity.ERROR
        yield Finding(problem.span, message, "Mend the syntax.", severity)
    elif not isinstance(config.root, Mapping) and not has_placeholder(stream.source.value):
        where = part.first_line if part else stream.source
        message = f"This part is typed as a NodeConfig but holds none, {_FAILS}."
        yield Finding(where.span(), message, "Write a NodeConfig here, or remove the part.")


def _in_fields(config: NodeConfig, launch: LaunchConfig) -> Findings:
    if not isinstance(config.root, Mapping) or config.stream.failures:
        return
    is_rewritten = _is_rewritten(config, launch)
    for key, expected in _IDENTITY.items():
        alike = (one for name, one in config.root.pairs() if name.lower() == key.lower())
        value = next(alike, config.root.get(key)) if is_rewritten else config.root.get(key)
        if value.known and value.string != expected:
            message = f"The `{key}` of this NodeConfig is not `{expected}`, {_FAILS}."
            yield Finding(value.span, message, f"Write `{key}: {expected}`.")
    newer = config.fields_newer_than(launch.release) if launch.release else {}
    for name, value in newer.items():
        message = f"The nodeadm of {launch.release} has no field `{name}`, and ignores it."
        yield Finding(value.key_span, message, "Pin a newer release.", Severity.WARNING)
    for mismatch in config.mismatches(is_rewritten=is_rewritten):
        if not mismatch.dotted.startswith(tuple(newer)):
            yield _mismatch(mismatch, _REFUSED if is_rewritten else _FAILS)
    for extra in config.stream.documents[1:2]:
        message = "nodeadm reads only the first YAML document of a part, so this one is lost."
        yield Finding(extra.span, message, "Give it a MIME part of its own.", Severity.WARNING)


def _is_rewritten(config: NodeConfig, launch: LaunchConfig) -> bool:
    return bool(config.part and launch.node_group and launch.node_group.rewrites_node_config)


def _mismatch(mismatch: Mismatch, outcome: str) -> Finding:
    field = quoted(mismatch.dotted)
    if mismatch.expected:
        message = f"{field} of this NodeConfig is not {mismatch.expected}, {outcome}."
        return Finding(mismatch.node.key_span, message, f"Make it {mismatch.expected}.")
    near = closest(mismatch.path[-1], mismatch.siblings)
    remedy = f"Use one of {listed(map(quoted, mismatch.siblings), 'or')}."
    if near or mismatch.path[-2] == "kubelet":
        remedy = f"Did you mean `{near}`?" if near else "Move it under `spec.kubelet.config`."
    message = f"A NodeConfig has no field {field}, so nodeadm ignores it without a word."
    return Finding(mismatch.node.key_span, message, remedy, Severity.WARNING, field=mismatch.dotted)


def _missing_cluster(configs: list[NodeConfig], launch: LaunchConfig) -> Findings:
    if any(config.stream.failures or not isinstance(config.root, Mapping) for config in configs):
        return
    if not any(config.part for config in configs) or launch.boot.called("nodeadm"):
        return  # the image or the script supplies the rest
    clusters = [config.spec.get("cluster") for config in configs]
    missing = [name for name in _CLUSTER_FIELDS if all(one.get(name).absent for one in clusters)]
    if missing:
        yield Finding(
            clusters[0].key_span,
            f"{launch.label} is of family Custom, where Karpenter adds nothing, and its "
            f"NodeConfig lacks {listed(f'`cluster.{name}`' for name in missing)}, {_FAILS}.",
            f"Set them under `spec.cluster`.{launch.edit_warning}",
        )
