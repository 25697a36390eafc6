"""Which `.tfvars` files belong to which root, and which of them are given together."""

from collections import Counter, defaultdict
from functools import cache

from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.expand.terraform.layout import STRING, Layout, without_comments

VariableSet = tuple[str, list[str]]  # the file that it is named after, if any, and all in order

_VARIABLE = regex(rb'variable\s+"?([\w-]+)')
_KEY_OR_BRACKET = regex(rb'(?s)(?<![\w-])"?([\w-]+)"?\s*[=:]|([{\[(])|([}\])])|' + STRING)
_STAGE = regex(
    r"(?<![a-z])(?:dev(?:elopment)?|test(?:ing)?|qa|uat|stag(?:e|ing)|stg|(?:pre|non)?prod(?:uction)?"
    r"|prd|live|sandbox|example|sample)(?![a-z])"
)
_SHARED = regex(r"(?:^|[-_])(?:common|defaults?|globals?|shared|base)(?:[-_.])")


def variable_sets(index: Index) -> dict[str, list[VariableSet]]:
    """A root counts by itself if no file is for it, or if its `terraform.tfvars` is enough."""
    layout, pairing = index.once(Layout), _Pairing(index)
    automatic = grouped(loaded_by_default(pairing.paths), names.folder_of)
    named = defaultdict(list)
    for path in pairing.paths:
        is_loaded = path in automatic[folder := names.folder_of(path)] and folder in layout.folders
        if not (is_loaded or index.is_excluded(path)):
            for root in pairing.roots_of(path):
                named[root].append(path)
    found = {}
    for root in layout.folders:
        layered, first = pairing.layered(root, sorted(named[root])), automatic[root]
        is_whole = any(map(_is_main, first)) and not pairing.completes(root, first, named[root])
        alone = [("", first)] * (not layered or is_whole)
        layered = pairing.combined(root, first, layered)
        found[root] = alone + [(paths[-1], [*first, *paths]) for paths in layered]
    return found


def loaded_by_default(paths: list[str]) -> list[str]:
    automatic = (one for one in paths if one.removesuffix(".json").endswith(".auto.tfvars"))
    return [*filter(_is_main, paths), *automatic]


def _is_main(path: str) -> bool:
    return names.name_of(path).removesuffix(".json") == "terraform.tfvars"


class _Pairing:
    def __init__(self, index: Index) -> None:
        self._index, self._folders = index, index.once(Layout).folders
        self.paths = [one for one in index.store.paths if one.endswith((".tfvars", ".tfvars.json"))]
        self._keys, self._declared = cache(self._read_keys), cache(self._read_variables)
        self._fitting = cache(self._fit)
        called = {one for folder in self._folders.values() for one in folder.callees}
        self._roots = [root for root in self._folders if root not in called]
        self._by_name = grouped(self._roots, names.name_of)
        shared = (one for one in self.paths if _SHARED.search(names.name_of(one)))
        self._shared = grouped(shared, names.folder_of)

    def roots_of(self, path: str) -> list[str]:
        """Find the roots that a file is named after, else the one above it, else the best fits."""
        steps = [*path.split("/")[:-1], names.name_of(path).partition(".")[0]]
        home = next(filter(self._folders.__contains__, names.folders_above(path)), None)
        keys, below = self._keys(path), steps[home.count("/") + 1 if home else 0 :]
        if home == names.folder_of(path) and keys <= self._declared(home):
            return [home]
        named = [one for step in below for one in self._by_name.get(step, ())]
        if fits := [one for one in named if keys & self._declared(one)]:
            return _nearest(fits, steps)
        own = [home] if home is not None and keys & self._declared(home) else []
        if home:
            return own
        rest = keys - self._declared("") if own else keys
        fitting = self._fitting(rest, bool(own))
        return own + [one for fits in fitting for one in _nearest(fits, steps)]

    def layered(self, root: str, paths: list[str]) -> list[list[str]]:
        """Put each file over those that it adds to, which then are no deployments of their own."""
        counts, found = Counter(map(names.folder_of, paths)), []
        lone = {names.folder_of(one): one for one in paths if counts[names.folder_of(one)] == 1}
        for path in paths:
            layers = [path]
            for folder in names.folders_above(path):
                above, shared = lone.get(folder, path), self._shared.get(folder, [])
                layers += [above] * (not self._keys(above) <= self._keys(path))
                if path not in shared:
                    layers += (one for one in shared if self._keys(one) & self._declared(root))
            found.append([*dict.fromkeys(layers)][::-1])
        bases = {path for layers in found for path in layers[:-1]}
        return [layers for layers in found if layers[-1] not in bases]

    def completes(self, root: str, given: list[str], others: list[str]) -> bool:
        """Whether other files set a variable that has no default, and that `given` leave out."""
        added = self._all_keys(others) - self._all_keys(given)
        code = b"\n".join(map(without_comments, self._folders[root].contents)) if added else b""
        _, *pieces = _VARIABLE.split(code)
        blocks = zip(pieces[::2], pieces[1::2], strict=True)
        return any(
            name.decode() in added and "default" not in _keys_at(1, rest.lstrip(b'"'))
            for name, rest in blocks
        )

    def combined(self, root: str, first: list[str], sets: list[list[str]]) -> list[list[str]]:
        """Put together files that set different things, such as a stage, a region and sizes."""
        groups: list[tuple[set[str], list[list[str]]]] = []  # of alternatives, which share keys
        for paths in sets:
            keys, members = {*self._keys(paths[-1])} or {""}, [paths]
            keys.update([""] * bool(_STAGE.search(paths[-1].removeprefix(root))))
            for group in [one for one in groups if one[0] & keys]:
                groups.remove(group)
                keys, members = keys | group[0], [*group[1], *members]
            groups.append((keys, members))
        sorts, every = sorted((one for _, one in groups), key=len), [one[-1] for one in sets]
        if len(sorts) < 2:
            return sets
        if len(sorts[-1]) == 1 and not any(
            self.completes(root, first + one, every) for one in sets
        ):
            return sets
        # The largest group names the deployments, and the members of the others take turns.
        mixes = ([one[nth % len(one)] for one in sorts] for nth in range(len(sorts[-1])))
        return [[*dict.fromkeys(path for paths in mix for path in paths)] for mix in mixes]

    def _all_keys(self, paths: list[str]) -> set[str]:
        return {key for path in paths for key in self._keys(path)}

    def _fit(self, keys: frozenset[str], must_cover: bool) -> list[list[str]]:
        """Find the roots that declare the most of some variables, then those for the rest.

        Unless all are declared that way, only the first count, and only with more than half.
        """
        found, rest = list[list[str]](), keys
        while rest:
            counts = {root: len(rest & self._declared(root)) for root in self._roots}
            if not (most := max(counts.values(), default=0)):
                is_most = found and 2 * len(keys & self._declared(found[0][0])) > len(keys)
                return found[:1] if is_most and not must_cover else []
            found.append([root for root in counts if counts[root] == most])
            rest = rest.difference(*map(self._declared, found[-1]))
        return found

    def _read_keys(self, path: str) -> frozenset[str]:
        return frozenset(_keys_at(int(path.endswith(".json")), self._index.content_of(path)))

    def _read_variables(self, root: str) -> set[str]:
        folder, found = self._folders[root], set[str]()
        for path, content in zip(folder.paths, folder.contents, strict=True):
            found.update(one.decode() for one in _VARIABLE.findall(content))
            found.update(_keys_at(2, content) if path.endswith(".json") else ())
        return found


def _nearest(roots: list[str], steps: list[str]) -> list[str]:
    nearness = {one: len({*steps}.intersection(one.split("/"))) for one in roots}
    nearest = max(nearness.values())
    return [one for one in nearness if nearness[one] == nearest]


def _keys_at(level: int, content: bytes) -> list[str]:
    found = []
    for key, opening, closing, _ in _KEY_OR_BRACKET.findall(without_comments(content)):
        level += len(closing) - len(opening)
        found += [key.decode()] * bool(key and level == 0)
    return found
