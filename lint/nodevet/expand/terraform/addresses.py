"""The `source` of a module that is not in the project."""

from functools import cache

from nodevet.catalogue import KINDS, Kind
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple

_SOURCE = regex(
    r"(?:\w+::)?(?:\w+://(?:[^?]*@)?[^/]*/|[\w.-]+@[^:/]+[:/]|[\w-]+\.[\w.:-]+/)?"  # up to the host
    r"(?P<package>[^?]*?)(?:\.git|\.zip)?/?(?://(?P<folder>[^?]*))?(?:\?|$)"
)
_IN_REGISTRY = regex(r"tfr:|(?!github\.com|bitbucket\.org)[^:@]*(?:\?|$)")
_CONVENTION = regex(r"(?:terraform-(aws|google|azurerm)-)?(.*)")
_NO_NODES = KINDS["nodeless-module"]
_SEPARATORS = regex(r"[^a-z0-9/]+")


class Address(NamedTuple):
    """The same for a module in a registry and for its repository."""

    path: str  # `terraform-aws-modules/eks//modules/karpenter`
    provider: str | None

    def is_of(self, kind: Kind) -> bool:
        return kind.matches(self.path)

    @property
    def may_make_nodes(self) -> bool:
        """Only the module's own name can rule that out, not its host's or its repository's."""
        words = "-" + _SEPARATORS.sub("-", self.path.partition("/")[2]).replace("/", "-/-") + "-"
        spared = (self.path, words.rpartition("/")[2])
        is_spared = self.provider not in (None, "aws") or any(map(_NO_NODES.matches, spared))
        return not is_spared and KINDS["unread-module"].matches(words)


@cache
def address_of(source: str) -> Address:
    parts = _SOURCE.match(source := source.lower().replace("\n", " "))
    steps = ["", *(parts["package"] if parts else "").split("/")]
    provider = steps.pop() if len(steps) == 4 and _IN_REGISTRY.match(source) else None
    named, name = _CONVENTION.findall(steps[-1])[0]
    folder = ((parts and parts["folder"]) or "").strip("/.")
    return Address(f"{steps[-2]}/{name}//{folder}".removesuffix("//"), provider or named or None)
