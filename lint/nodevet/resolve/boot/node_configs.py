"""The NodeConfigs that nodeadm reads on AL2023."""

from collections.abc import Iterator

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.shapes import STRICT, Decoder, Mismatch, mismatches
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.evaluate.userdata.effects import File
from nodevet.evaluate.userdata.formats import Format
from nodevet.evaluate.userdata.payloads import Part
from nodevet.read.yaml import YamlStream, read_yaml
from nodevet.resolve.blanks import with_blanks_resolved

_DROP_IN = regex(r"/etc/eks/nodeadm\.d/[^/]+\.(?:ya?ml|json)")
_EKSCTL = Decoder(ignores_case=True, makes_strings=True)


class NodeConfig(NamedTuple):
    stream: YamlStream
    root: Value  # the first document: nodeadm reads no other
    part: Part | None  # None: a file in /etc/eks/nodeadm.d, which wins over Karpenter's

    @property
    def spec(self) -> Value:
        return self.root.get("spec")

    def mismatches(self, *, is_rewritten: bool) -> Iterator[Mismatch]:
        """`is_rewritten`: eksctl reads it first, and more leniently than nodeadm."""
        shape = bundled_json("facts/nodeconfig.json")["spec"]
        return mismatches(self.spec, shape, ("spec",), _EKSCTL if is_rewritten else STRICT)

    def fields_newer_than(self, release: str) -> dict[str, Value]:
        """Return what it sets that the nodeadm of an AMI release does not have."""
        since = bundled_json("facts/nodeconfig.json")["since"]
        newer = (name for name, first in since.items() if release < first and "." in name)
        return {name: one for name in newer if (one := self.root.get(*name.split("."))).present}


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
