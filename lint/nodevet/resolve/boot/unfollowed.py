"""Code that a node runs at boot, and whose effects are not worked out."""

from collections.abc import Iterator, Sequence

from nodevet.core.text import Text
from nodevet.evaluate.userdata.effects import Command
from nodevet.evaluate.userdata.formats import Format
from nodevet.evaluate.userdata.payloads import Part
from nodevet.evaluate.userdata.wrappers import SHELLS

_DOWNLOADERS = ("curl", "wget", "aws")
_DOWNLOADED = "it runs a script that it downloads"


def unfollowed_code(
    parts: Sequence[Part], commands: Sequence[Command]
) -> Iterator[tuple[Text, str]]:
    """Yield each with the cause."""
    for part in parts:
        if part.format is Format.OTHER and part.text.value.startswith(("#!", "#include")):
            yield part.text, "it is not shell, or includes what is out of sight"
    fetched: set[str] = set()
    for nth, command in enumerate(commands):
        if command.name in _DOWNLOADERS:
            fetched.update(one.value.rpartition("/")[2] for one in command.args)
            yield from [(command.text, _DOWNLOADED)] * command.output_is_run
        elif command.name in fetched:  # a program, such as kubectl, is no boot code
            before = commands[nth - 1]
            is_given_to_shell = before.name in SHELLS and before.text is command.text
            if is_given_to_shell or command.name.endswith((".sh", ".bash", ".py")):
                yield command.text, _DOWNLOADED
