"""The NodeConfigs that nodeadm reads on AL2023."""

from collections.abc import Iterator

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.evaluate.userdata.effects import File
from nodevet.evaluate.userdata.formats import Format
from nodevet.evaluate.userdata.payloads import Part
from nodevet.read.yaml import YamlStream, read_yaml
from nodevet.resolve.blanks import with_blanks_resolved
from nodevet.resolve.boot.shapes import Mismatch, mismatches

_DROP_IN = regex(r"/etc/eks/nodeadm\.d/[^/]+\.(?:ya?ml|json)")


class NodeConfig(NamedTuple):
    stream: YamlStream
    root: Value  # the first document: nodeadm reads no other
    part: Part | None  # None: a file in /etc/eks/nodeadm.d, which wins over Karpenter's

    @property
    def spec(self) -> Value:
        return self.root.get("spec")

    def mismatches(self) -> Iterator[Mismatch]:
        return mismatches(self.spec, bundled_json("facts/nodeconfig.json"), ("spec",))


def resolve_node_configs(parts: list[Part], files: dict[str, File]) -> list[NodeConfig]:
    """Return them in the order in which they are merged."""
    configs = [_read(part.text, part) for part in parts if part.format is Format.NODE_CONFIG]
    for path in sorted(filter(_DROP_IN.fullmatch, files)):
        if content := files[path].content:
            configs.append(_read(content, None))
    # EKS Hybrid Nodes have a nodeadm of their own, with other fields under the same API version.
    return [config for config in configs if not config.spec.get("hybrid").present]


def _read(text: Text, part: Part | None) -> NodeConfig:
    stream = read_yaml(text)
    return NodeConfig(stream, with_blanks_resolved(stream.first), part)
