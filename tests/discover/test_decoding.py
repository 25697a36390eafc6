import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.limits import UnreadableError
from nodevet.discover.decoding import decode, searchable

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@given(st.text("a: é\u2019\n"), st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n", "\r"]))
def test_every_way_of_saving_gives_the_same_text(rest, encoding, line_end):
    content = f"kind: é {rest}"
    data = content.replace("\n", line_end).encode(encoding)
    assert decode("a", data).content == content
    assert b"kind: " in searchable(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(gzip.compress(b"a", mtime=0), "compressed"), (b"one\ntwo\0", "line 2 holds a NUL")],
    ids=["gzip", "NUL"],
)
def test_what_is_no_text_is_refused(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        decode("a", data)
