import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.cli import streams
from nodevet.core.source import SourceFile, Span
from nodevet.report.excerpt import cells, excerpt_of
from tests.support.running import run, write_files
from tests.support.samples import TTL, immortal_pool, repeated_key


def excerpt(line, part, width=80):
    start = line.index(part)
    return excerpt_of(Span(SourceFile("a", line), start, start + len(part)), width, "utf-8")


def test_a_finding_has_its_line_an_underline_related_places_and_a_remedy(project):
    write_files(project, {"pool.yaml": repeated_key("weight: 1")})
    headline, *rest = run("check", "--select", "duplicate-key").stdout.split("\n")
    assert headline.startswith("pool.yaml:15:3: error[duplicate-key]: In this map")
    assert rest[:6] == [
        "  15 |   weight: 1",
        "     |   ^^^^^^",
        "     = pool.yaml:14:3: first set here",
        "     = help: Keep one of the two, or merge their contents.",
        "",
        "1 error. Checked 1 object in 1 file.",
    ]


@pytest.mark.parametrize(
    ("line", "part", "offset", "length"),
    [
        ("\tyum\tx", "x", 11, 1),
        ("名前: 値x", "値x", 6, 3),
        ("e\u0301 x", "x", 2, 1),
        ("\x1b x", "x", 5, 1),
    ],
)
def test_the_underline_counts_terminal_cells(line, part, offset, length):
    assert excerpt(line, part)[1:] == (offset, length)


def test_a_long_line_is_clipped_around_the_finding():
    text, offset, length = excerpt("a " * 500 + "HERE" + " b" * 500, "HERE")
    assert (text[:3], text[offset : offset + length], text[-3:], len(text)) == (
        "...",
        "HERE",
        "...",
        80,
    )


@given(st.text("ab \t名\x1b#[", max_size=200), st.text("ab \t名\x1b#[", max_size=200))
def test_any_line_fits_and_the_underline_meets_its_mark(before, after):
    text, offset, length = excerpt(f"{before}X{after}", "X", 60)
    assert cells(text) <= 80
    assert text.isprintable()
    assert (cells(text.partition("X")[0]), length) == (offset, 1)


def test_on_a_terminal_sentences_wrap_and_lose_no_word(project, monkeypatch):
    write_files(project, {"pool.yaml": immortal_pool()})
    arguments = ("check", "--select", TTL, "--color", "never")
    piped = run(*arguments).stdout
    monkeypatch.setattr(streams, "is_terminal", lambda stream: True)
    wrapped = run(*arguments, env={"COLUMNS": "70"}).stdout
    assert max(map(len, wrapped.split("\n"))) <= 70 < max(map(len, piped.split("\n")))
    assert wrapped.split() == piped.split()


def test_many_notes_of_one_rule_fold_unless_they_are_asked_for(project):
    write_files(project, {f"p{n}/pool.yaml": immortal_pool() for n in range(11)})
    write_files(project, {".nodevet.yaml": f"rules: {{{TTL}: note}}"})
    folded = run("check").stdout
    assert folded.count(f"note[{TTL}]") == 1
    assert "(11 places, such as p0/pool.yaml:14:20)" in folded
    assert run("check", "--select", TTL).stdout.count(f"note[{TTL}]") == 11


@pytest.mark.parametrize(
    ("flag", "environment", "coloured"),
    [
        ("auto", {}, False),
        ("auto", {"FORCE_COLOR": "0", "NO_COLOR": "1"}, True),
        ("always", {"NO_COLOR": "1"}, True),
        ("never", {"FORCE_COLOR": "1"}, False),
    ],
)
def test_colour_follows_the_conventions(project, flag, environment, coloured):
    assert ("\x1b[" in run("check", "--color", flag, env=environment).stdout) == coloured
