from nodevet.core.source import SourceFile
from nodevet.core.text import HOLE, Text
from nodevet.read.yaml import read_yaml


def test_a_hole_elsewhere_does_not_change_what_a_command_substitution_holds():
    content = f'name: {HOLE}\nquoted: "$(cat \\"a b\\")"\nblock: |\n  $(cat <<EOF\n  EOF\n  )\n'
    root = read_yaml(Text.of(SourceFile("a.yaml", content))).first
    assert root.get("quoted").text.value == '$(cat "a b")'
    assert root.get("block").text.value == "$(cat <<EOF\nEOF\n)\n"
