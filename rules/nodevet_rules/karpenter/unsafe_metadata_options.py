from nodevet.api import Finding, Findings, NodeClass, Rule, Severity
from nodevet_rules.karpenter._remedies import REPLACES_NODES

RULE = Rule(
    "unsafe-metadata-options",
    Severity.ERROR,
    "The instance metadata service is off, or takes requests without a token",
    security=True,
)


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    options = node_class.spec.get("metadataOptions")
    endpoint, tokens = options.get("httpEndpoint"), options.get("httpTokens")
    if endpoint.string == "disabled":
        if not (node_class.is_custom or node_class.spec.get("amiFamily").unknown):
            yield Finding(
                endpoint.span,
                f"{node_class.label} disables the instance metadata service, from which a node "
                "reads its user data, so no node joins the cluster.",
                "Enable it. To keep pods away from it, set `httpPutResponseHopLimit: 1`. "
                + REPLACES_NODES,
            )
    elif tokens.string == "optional":
        yield Finding(
            tokens.span,
            f"{node_class.label} allows IMDSv1, so a plain GET request can read a node's "
            "credentials.",
            f"Set `httpTokens: required`. {REPLACES_NODES}",
            Severity.NOTE,
        )
