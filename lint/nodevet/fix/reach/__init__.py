"""Finds the uses of a piece of text that no scan evaluates, and so no trial of a fix can see."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain

from nodevet.core.fixes import Edit
from nodevet.core.limits import SCAN_LIMIT, ScanLimitError, UnreadableError
from nodevet.core.source import Span
from nodevet.discover import names
from nodevet.expand.targets import Use
from nodevet.fix.reach.fields import Fields
from nodevet.fix.reach.flow import terraform_use
from nodevet.fix.reach.images import selector_of_built_image
from nodevet.fix.reach.keys import Keys
from nodevet.fix.reach.mentions import Mentions
from nodevet.fix.reach.recreation import Recreation
from nodevet.fix.reach.releases import other_release, steered_branch
from nodevet.fix.reach.scopes import Scopes
from nodevet.fix.reach.shell import shell_use
from nodevet.read.hcl import HclError
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan


class Reach:
    def __init__(self, scan: Scan, names_of: Callable[[str], Iterable[str]] = lambda _: ()) -> None:
        """The scan has to be made without excludes. `names_of` lists a file's hard links."""
        self._scan, self._names_of = scan, names_of
        self._baked = {path for path, uses in scan.plan.run.uses.items() if Use.IMAGE_BUILD in uses}
        self._fields = Fields(scan)
        self._mentions = Mentions(scan.project.index, self._baked)
        self._embedding = cache(self._mentions.embedding)
        self._keys = Keys(scan, self._mentions)
        self._recreation = Recreation(scan, self._mentions)
        self._other_release = cache(partial(other_release, scan))
        self._use_of_boot_file = cache(self._boot_use)

    def other_use(self, place: Span) -> str | None:
        """Say what else the text feeds, in a clause that follows "is unsafe: "."""
        others = (one for one in self._names_of(place.path) if one != place.path)
        files = chain([place.file], filter(None, map(self._scan.project.index.file, others)))
        return _first(self._use(place._replace(file=one)) for one in files)

    def other_effect(self, owner: KarpenterObject, edits: Sequence[Edit]) -> str | None:
        """Say what may act on the object's edits, in a clause of the same kind."""
        return _first(self._effects(owner, edits))

    def _effects(self, owner: KarpenterObject, edits: Sequence[Edit]) -> Iterator[str | None]:
        yield self._recreation.of(owner)
        yield from self._keys.uses(owner, edits)
        yield from (steered_branch(self._mentions, owner, one) for one in edits)

    def _use(self, place: Span) -> str | None:
        is_boot, seen = self._is_boot_file(place.path), self._fields.filled_by(place)
        aliases = self._mentions.aliases(place.path)
        use = terraform_use(self._scopes, seen, aliases, is_boot=is_boot)
        if is_boot:
            return use or self._use_of_boot_file(place.path)
        if not use and (reader := self._embedding(place.path)):
            return f"{reader} names the file, and may put it into user data"
        is_script = place.path in self._fields.scripts
        return use or (
            shell_use(self._mentions, seen) if is_script else self._other_release(place.path)
        )

    @cached_property
    def _scopes(self) -> Scopes:
        return Scopes(self._scan.project.apart(), self._mentions)

    def _is_boot_file(self, path: str) -> bool:
        is_configuration = names.may_hold_yaml(path) or names.is_hcl(path)
        return path in self._fields.loose or not (is_configuration or path in self._fields.paths)

    def _boot_use(self, path: str) -> str | None:
        mentions, is_baked = self._mentions, path in self._baked
        ways = (mentions.naming, mentions.gathering, mentions.listing)
        places = (way(one, path) for one in mentions.paths for way in ways)
        for place in filter(None, places):
            if not mentions.builds_an_image(place.path):
                return f"{place} names the file or its folder, and may put it into user data"
            is_baked = True
        selector = selector_of_built_image(self._scan, self._scopes) if is_baked else None
        return selector and f"{selector} may select the next image that is built with the file"


def _first(uses: Iterator[str | None]) -> str | None:
    SCAN_LIMIT.begin()
    try:
        return next(filter(None, uses), None)
    except (ScanLimitError, UnreadableError, HclError, RecursionError):
        SCAN_LIMIT.begin()
        return "the project is too involved to tell what else uses the text"
