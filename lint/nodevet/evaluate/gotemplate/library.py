"""The templates that can call each other. A file is parsed when it is first needed, and once."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.evaluate.gotemplate.parser import parse
from nodevet.evaluate.gotemplate.syntax import ParsedFile, Template, TemplateSyntaxError

_DEFINITION = re.compile(r"\{\{-?\s*(?:define|block)\s")


@lru_cache(maxsize=4096)  # a library chart is shared by many charts
def _parsed(file: SourceFile) -> ParsedFile | TemplateSyntaxError:
    try:
        return parse(Text.of(file))
    except TemplateSyntaxError as error:
        return error


class Library:
    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        """Files are given by their names as templates. Of two definitions, the later wins."""
        self._files = files

    def find(self, name: str) -> Template | None:
        """Return a definition or a whole file. Raises if that file does not parse."""
        return self.file(name) if name in self._files else self.defined.get(name)

    def file(self, name: str) -> Template:
        parsed = _parsed(self._files[name])
        if isinstance(parsed, TemplateSyntaxError):
            raise parsed.with_traceback(None)
        return parsed.main

    @cached_property
    def defined(self) -> dict[str, Template]:
        defined: dict[str, Template] = {}
        for parsed in self._defining:
            if isinstance(parsed, ParsedFile):
                for name, template in parsed.defined.items():
                    if name not in defined or not template.is_empty:
                        defined[name] = template
        return defined

    @property
    def faults(self) -> list[TemplateSyntaxError]:
        """Why some definitions are missing."""
        return [parsed for parsed in self._defining if isinstance(parsed, TemplateSyntaxError)]

    @cached_property
    def _defining(self) -> list[ParsedFile | TemplateSyntaxError]:
        return [_parsed(file) for file in self._files.values() if _DEFINITION.search(file.content)]
