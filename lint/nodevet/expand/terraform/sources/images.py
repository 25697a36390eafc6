"""The images that nodes boot, followed into `aws_ami` and `aws_ssm_parameter` lookups."""

from nodevet.catalogue import KINDS
from nodevet.core.platforms import Launcher
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.values import is_blank, string_of
from nodevet.expand.model import NodeGroup
from nodevet.expand.terraform.modules import Instance
from nodevet.expand.terraform.sources.root import Root

LOOKUPS = KINDS["image-lookup"].match
_SSM_PREFIX = "resolve:ssm:"


def images_of(root: Root, *references: Value) -> tuple[Value, ...]:
    """Return what names the image: an id or release as it is, else what its lookup asks for."""
    images: list[Value] = []
    for reference in references:
        asked = [name for one in root.use([reference], *LOOKUPS) for name in _asked_for(one)]
        if reference.text and reference.text.value.startswith(_SSM_PREFIX):
            asked = [string_of(reference.text[len(_SSM_PREFIX) :])]
        if asked or (reference.present and not is_blank(reference)):
            images += asked or [reference]
    return tuple(images)


def is_eks_image(image: Value) -> bool:
    return image.text is not None and KINDS["eks-image"].matches(image.text.value)


def unused_lookup(instance: Instance, root: Root) -> list[NodeGroup]:
    """Read a lookup whose result goes out of sight, as into a Karpenter class or an output."""
    asked = () if root.is_used(instance) else _asked_for(instance)
    if not asked:
        return []
    name, span = instance.block.labels[1], instance.block.header.span()
    return [NodeGroup(name, f"Image lookup {quoted(name)}", Launcher.UNSEEN, span, images=asked)]


def _asked_for(lookup: Instance) -> tuple[Value, ...]:
    names = [lookup.argument("name")]
    for one in lookup.argument("filter").items:
        if one.get("name").string == "name":
            names += one.get("values").items
    return tuple(filter(is_eks_image, names))
