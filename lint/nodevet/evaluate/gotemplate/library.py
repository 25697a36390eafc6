"""The templates that can call each other. A file is parsed when it is first needed, and once."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.evaluate.gotemplate.parser import parse
from nodevet.evaluate.gotemplate.syntax import ParsedFile, Template, TemplateSyntaxError

_DEFINITION = re.compile(r"\{\{-?\s*(?:define|block)\s*[\"`]([^\"`]*)")


@lru_cache(maxsize=4096)  # a library chart is shared by many charts
def parsed_file(file: SourceFile) -> ParsedFile | TemplateSyntaxError:
    try:
        return parse(Text.of(file))
    except TemplateSyntaxError as error:
        return error


@lru_cache(maxsize=4096)
def _defined_names(file: SourceFile) -> set[str]:
    return set(_DEFINITION.findall(file.content))


class Library:
    def __init__(self, files: Mapping[str, SourceFile], *, is_whole: bool = False) -> None:
        """Files are given by their names as templates. Of two definitions, the later wins."""
        self.is_whole = is_whole  # no definition is out of sight
        self._files = files
        self._found: dict[str, Template | None] = {}

    def find(self, name: str) -> Template | None:
        """Return a definition or a whole file. Raises if that file does not parse."""
        if name in self._files:
            return self.file(name)
        if name not in self._found:
            files = (one for one in self._defining if name in _defined_names(one))
            parsed = (one for one in map(parsed_file, files) if isinstance(one, ParsedFile))
            found = [one.defined[name] for one in parsed if name in one.defined]
            filled = [one for one in found if not one.is_empty] or found
            self._found[name] = filled[-1] if filled else None
        return self._found[name]

    def file(self, name: str) -> Template:
        parsed = parsed_file(self._files[name])
        if isinstance(parsed, TemplateSyntaxError):
            raise parsed.with_traceback(None)
        return parsed.main

    @property
    def faults(self) -> list[TemplateSyntaxError]:
        """Why some definitions are missing."""
        parsed = map(parsed_file, self._defining)
        return [one for one in parsed if isinstance(one, TemplateSyntaxError)]

    @cached_property
    def _defining(self) -> list[SourceFile]:
        return list(filter(_defined_names, self._files.values()))
