"""Whatever is written, the readers of names answer, and what they claim is in the text."""

from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.text import HOLE
from nodevet.core.values import Scalar
from nodevet.resolve.images import read_image
from nodevet.resolve.inventory.packages.specs import package_of
from tests.support.texts import text_of

PIECES = ["1", "1.7", "1.7.20", "v20240817", "v", ".", "-", "=", "*", "~rc9", ":", "@", "/", HOLE]


def spellings(*starts):
    tails = st.lists(st.sampled_from([*PIECES, "9" * 5000, ".rpm"]), max_size=6).map("".join)
    return st.builds(str.__add__, st.sampled_from(starts), tails)


@given(spellings("containerd-", "runc", "kernel6.12-", "docker-ce="))
def test_a_package_with_a_whole_version_never_floats(spec):
    package = package_of(spec, is_rpm=True)
    if package and package.build and package.build.is_whole:
        assert package.build.dotted in spec
        assert not package.floats


@given(
    spellings("al2023@", "bottlerocket@", "amazon-eks-node-1.30-", "bottlerocket-aws-k8s-1.30-"),
    st.sampled_from(["alias", "name", None]),
)
def test_an_image_with_a_release_never_floats(written, form):
    image = read_image(Scalar.of(text_of(written, "a")), form)
    if image.release:
        assert image.release.removeprefix("v") in written
        assert not (image.floats and "v" + image.release.removeprefix("v") in written)
