import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.limits import UnreadableError
from nodevet.discover.decoding import decode, exact_text, saved_like, searchable

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@given(st.text("a: é\u2019\n"), st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n", "\r"]))
def test_every_way_of_saving_gives_the_same_text(rest, encoding, line_end):
    content = f"kind: é {rest}"
    data = content.replace("\n", line_end).encode(encoding)
    assert decode("a", data).content == content
    assert b"kind: " in searchable(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(b"a", mtime=0), "compressed"),
        (b"one\ntwo\0", "line 2 holds a NUL"),
        ("ab".encode("utf-16-le") + b"c", "byte 5 is not UTF-16"),
    ],
    ids=["gzip", "NUL", "cut short"],
)
def test_what_is_no_text_is_refused(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        decode("a", data)


@given(st.binary().map(lambda data: b"a: " + data.replace(b"\0", b"").replace(b"\r", b"")))
def test_bytes_that_are_no_text_reach_no_reader_and_are_saved_again(data):
    content = decode("a", data).content
    assert content.encode().decode() == content
    assert len(content) == len(exact_text(data))
    assert saved_like(data, exact_text(data)) == data
