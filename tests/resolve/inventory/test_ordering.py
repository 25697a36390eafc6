import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.resolve.inventory.advisories import range_of
from nodevet.resolve.inventory.ordering import parse_build, rpm_order, upstream_order, within


@pytest.mark.parametrize(
    ("version", "alternatives", "answer"),
    [
        ("1.7.2", ["<1.7.11"], True),
        ("1:6.1.150-176.amzn2023", [">=6.1.150"], True),
        ("1.30.4-eks-c05fe32", ["==1.30.4"], True),
        ("1.7.22+bottlerocket", ["==1.7.22"], True),
        ("1.0.0-rc9", ["<1.0.0-rc10"], True),
        ("1.0.0~rc93-1", [">=1.0.0"], False),
        ("1.4.0-beta.0", ["<1.4.0-rc.1"], True),
        ("1.0.0-0.1.20200826.gitff819c7", ["==1.0.0-rc92"], True),
        ("1.7.20", ["<=1.7"], True),
        ("1.7.20", ["==1.7.*"], True),
        ("1.7.*", ["<1.7.22"], None),
        ("1.7.*", [">=1.7.0,<1.7.9", ">=1.7.9,<1.8"], True),
        ("1.7.*", ["!=1.7.3"], None),
        ("1.7.2*", ["==1.7.2"], None),
        ("1.*", ["==1.7"], None),
        ("1.25", ["<1.23.17", ">=1.26.0"], False),
    ],
)
def test_upstream_ranges(version, alternatives, answer):
    assert within(parse_build(version), range_of(tuple(alternatives)), upstream_order) is answer


@pytest.mark.parametrize(
    ("version", "bounds", "answer"),
    [
        ("1.4.1-1.amzn2", ">=1.4.1-2", False),
        ("1.4.1-10.amzn2", ">=1.4.1-2", True),
        ("1.4.1", ">=1.4.1-99", True),
        ("1.4.1-2.amzn2", "==1.4.1-2", True),
        ("5.4.219-126.411.amzn2", "<5.4.219", False),
        ("2.2.4-1.amzn2023.0.2", ">=2.2.4-1.amzn2023.0.3", False),
    ],
)
def test_rpm_ranges(version, bounds, answer):
    assert within(parse_build(version), range_of((bounds,)), rpm_order) is answer


BOUND = st.builds(
    "{}1.{}{}".format,
    st.sampled_from(["<", "<=", "==", "!=", ">=", ">"]),
    st.integers(6, 8),
    st.sampled_from(["", ".0", ".1", ".2", ".5"]),
)


@given(st.lists(st.lists(BOUND, min_size=1, max_size=3).map(",".join), min_size=1, max_size=3))
def test_a_line_is_decided_only_if_all_its_patches_agree(alternatives):
    ranges = range_of(tuple(alternatives))
    answers = {within(parse_build(f"1.7.{patch}"), ranges, upstream_order) for patch in range(9)}
    expected = answers.pop() if len(answers) == 1 else None
    assert within(parse_build("1.7.*"), ranges, upstream_order) is expected
