from nodevet.core.text import HOLE
from nodevet.read.yaml import read_yaml
from tests.support.texts import text_of


def test_a_hole_elsewhere_does_not_change_what_a_command_substitution_holds():
    content = f'name: {HOLE}\nquoted: "$(cat \\"a b\\")"\nblock: |\n  $(cat <<EOF\n  EOF\n  )\n'
    root = read_yaml(text_of(content, "a.yaml")).first
    assert root.get("quoted").text.value == '$(cat "a b")'
    assert root.get("block").text.value == "$(cat <<EOF\nEOF\n)\n"
