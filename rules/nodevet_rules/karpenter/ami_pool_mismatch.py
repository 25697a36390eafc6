from nodevet.api import OS, Finding, Findings, NodeClass, Pool, Related, Rule, Severity, Span
from nodevet.api.capacity import labels
from nodevet.api.wording import listed, quoted

RULE = Rule(
    "ami-pool-mismatch",
    Severity.ERROR,
    "A pool asks for nodes that its class's AMIs cannot serve",
    joint=True,
)


@RULE.on(Pool)
def check(pool: Pool) -> Findings:
    node_class = pool.node_class
    if node_class is None or pool.capacity.conflict:
        return
    for test in (_other_os, _other_arch, _no_arm_gpu_image, _one_arch_unserved, _no_driver):
        if finding := test(pool, node_class):
            images = node_class.images
            where = images[0].node.span if images else node_class.span
            yield finding._replace(related=[Related(where, f"the AMIs of {node_class.label}")])
            return


def _place(pool: Pool, key: str | None = None) -> Span:
    """Return the requirement on a key, else one that selects instance types, else the list."""
    capacity = pool.capacity
    found = (capacity.on(key) if key else []) or capacity.naming(*labels.NAME_SHAPES)
    return found[-1].span if found else pool.node_spec.get("requirements").key_span


def _other_os(pool: Pool, node_class: NodeClass) -> Finding | None:
    if node_class.family is None and not node_class.is_custom:
        return None
    (boots,) = pool.capacity.operating_systems
    if boots in pool.capacity.allowed(labels.NODE_OS):
        return None
    family = node_class.family or "Custom"
    return Finding(
        _place(pool, labels.NODE_OS),
        f"{pool.label} launches nothing: it excludes the OS `{boots}`, which is what Karpenter "
        f"takes the {family} family of {node_class.label} to run.",
        f"Require `{labels.NODE_OS} In [{boots}]`, or refer to a class for the other OS.",
    )


def _other_arch(pool: Pool, node_class: NodeClass) -> Finding | None:
    served = node_class.architectures
    if not served or not set(served).isdisjoint(pool.capacity.architectures):
        return None
    if any(arch in one.possible["arch"] for one in pool.capacity.unlisted for arch in served):
        return None
    is_windows = node_class.family is OS.WINDOWS
    return Finding(
        _place(pool, labels.ARCH),
        f"{pool.label} launches nothing: it allows no {listed(served, 'or')} instance type, and "
        f"{node_class.label} has AMIs for no other architecture.",
        "Allow amd64 types: Windows runs on no others."
        if is_windows
        else "Add an AMI for the pool's architecture, or use an alias, which has one for each.",
    )


def _no_arm_gpu_image(pool: Pool, node_class: NodeClass) -> Finding | None:
    alias, capacity = node_class.alias, pool.capacity
    if not (alias and alias.os is OS.AL2 and capacity.bounded):
        return None
    if capacity.candidates != capacity.candidates.accelerated.having("arch", "arm64"):
        return None
    if any("amd64" in one.possible["arch"] for one in capacity.unlisted):
        return None
    return Finding(
        _place(pool),
        f"{pool.label} launches nothing: it allows only arm64 types with a GPU, for which the "
        f"`al2` alias of {node_class.label} has no AMI.",
        "Use an `al2023` or `bottlerocket` alias. That replaces the nodes of the class.",
    )


def _one_arch_unserved(pool: Pool, node_class: NodeClass) -> Finding | None:
    capacity = pool.capacity
    if not (node_class.named_images and node_class.architectures and capacity.exact):
        return None
    unserved = set(capacity.architectures).difference(node_class.architectures)
    for requirement in capacity.naming("arch"):
        for value, node in requirement.pairs():
            if value in unserved:
                return Finding(
                    node.span,
                    f"{pool.label} allows {quoted(value)}, for which {node_class.label} has no "
                    "AMI, so launches for that architecture fail.",
                    f"Remove {quoted(value)}, or add an AMI for it to the class.",
                    Severity.WARNING,
                )
    return None


def _no_driver(pool: Pool, node_class: NodeClass) -> Finding | None:
    capacity = pool.capacity
    if {image.variant for image in node_class.named_images} != {"standard"} or not capacity.bounded:
        return None
    if capacity.candidates != capacity.candidates.having("gpu_manufacturer", "nvidia"):
        return None
    boot = node_class.launch.boot
    if any(
        "nvidia" in word.value.lower() for one in boot.commands for word in (one.program, *one.args)
    ):
        return None
    may_be_installed = boot.has_unseen_code or pool.deployment.scan.has_gpu_driver
    return Finding(
        _place(pool),
        f"{pool.label} allows only types with an NVIDIA GPU, but {node_class.label} selects "
        "standard AMIs, which have no driver for it.",
        "Select the NVIDIA build, or use an alias, which picks it for these types. "
        "That replaces the pool's nodes.",
        Severity.NOTE if may_be_installed else Severity.WARNING,
    )
