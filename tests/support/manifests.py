"""Valid objects for tests to vary."""

from textwrap import dedent, indent


def _block(text, depth):
    return indent(dedent(text).strip("\n") + "\n", " " * depth) if text.strip() else ""


def node_pool(name="web", *, ref="default", requirements="[]", template="", spec=""):
    """`template` holds YAML for `spec.template.spec`, and `spec` for `spec`."""
    return (
        f"apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: {name}\n"
        "spec:\n  template:\n    spec:\n      nodeClassRef:\n        group: karpenter.k8s.aws\n"
        f"        kind: EC2NodeClass\n        name: {ref}\n      requirements:\n"
        f"{_block(requirements, 8)}{_block(template, 6)}{_block(spec, 2)}"
    )


def node_class(name="default", *, ami="alias: al2023@latest", family=None, spec="", user_data=None):
    """`ami` is one selector term, and `spec` more YAML for `spec`."""
    text = (
        f"apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata:\n  name: {name}\n"
        "spec:\n  role: node\n  subnetSelectorTerms: [{id: subnet-1}]\n"
        f"  securityGroupSelectorTerms: [{{id: sg-1}}]\n  amiSelectorTerms:\n    - {ami}\n"
    )
    text += f"  amiFamily: {family}\n" if family else ""
    text += _block(spec, 2)
    return text if user_data is None else f"{text}  userData: |\n{_block(user_data, 4)}"
