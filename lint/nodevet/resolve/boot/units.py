"""The effective units of containerd, the kubelet and Docker: the vendor's, then the user's."""

from __future__ import annotations

from functools import cache, lru_cache

from nodevet.core.facts import bundled_json
from nodevet.core.patterns import regex
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.evaluate.userdata.effects import Change, File, Write, file_after
from nodevet.read.systemd import MANAGER_SECTIONS, UNIT_SECTIONS, Setting, UnitText, read_unit

CONTAINERD, KUBELET, DOCKER = "containerd.service", "kubelet.service", "docker.service"
MANAGER = "system.conf"
EVERY_SERVICE = "service"

_MOST_EDITS_REPLAYED = 100  # the unit is read again after each
_PATH = regex(
    r"(?P<folder>.*)/(?P<name>(?:containerd|kubelet|docker)\.service|system\.conf|service(?=\.d/))"
    r"(?:\.d/(?P<drop_in>[^/]+))?"
)
_SYSTEMD_FOLDER = regex(r"/(?:etc|run|lib|usr/lib|usr/local/lib)/systemd(?:/system)?")


class UnitPath(NamedTuple):
    name: str  # of the unit
    drop_in: str | None

    @property
    def is_read(self) -> bool:
        return self.drop_in is None or self.drop_in.endswith(".conf")


class UnitFile(NamedTuple):
    path: str
    text: UnitText
    write: Write


class Effective(NamedTuple):
    """A setting's value in the end. Without a `setting`, it is the vendor's or systemd's own."""

    value: str | None  # None: unknown
    setting: Setting | None = None
    is_vendors: bool = False


@lru_cache(maxsize=1024)  # several rules ask about each written file
def unit_path(path: str, *, anywhere: bool = False) -> UnitPath | None:
    match = _PATH.fullmatch(path)
    if match is None or not (anywhere or _SYSTEMD_FOLDER.fullmatch(match["folder"])):
        return None
    return UnitPath(match["name"], match["drop_in"])


@cache
def _vendor_settings(name: str) -> dict[str, str]:
    lines = bundled_json("facts/systemd.json")["vendor_units"].get(name, ())
    return dict(line.split("=", 1) for line in lines)


def _vendor_text(name: str) -> str:
    if name == MANAGER:  # it ships with every key commented out
        keys = bundled_json("facts/systemd.json")["keys"]["Manager"]
        return "[Manager]\n" + "".join(f"#{key}=\n" for key in keys)
    settings = _vendor_settings(name).items()
    return "[Service]\n" + "".join(f"{key}={value}\n" for key, value in settings)


class Unit:
    def __init__(self, name: str, manager: Unit | None = None) -> None:
        self.name = name
        self.full: UnitFile | None = None  # replaces the vendor's unit
        self.files: list[UnitFile] = []  # in the order in which they apply
        self.deleted: dict[str, Write] = {}  # what was edited out of the vendor's unit
        self.is_uncertain = False  # it may have settings that are out of sight
        self._manager = manager
        self._sections = MANAGER_SECTIONS if name == MANAGER else UNIT_SECTIONS

    @property
    def settings(self) -> list[Setting]:
        return [setting for file in self.files for setting in file.text.settings]

    @property
    def header(self) -> Text | None:
        """Where something that its full unit lacks is reported."""
        return self.full and (self.full.text.main_header or self.full.write.text)

    def all(self, key: str) -> list[Setting]:
        return [one for file in self.files for one in file.text.settings if one.key.value == key]

    def last(self, key: str) -> Setting | None:
        return next(reversed(self.all(key)), None)

    def lacks(self, key: str) -> bool:
        """Whether the user has certainly left it with neither its own value nor a default."""
        if self.is_uncertain or self.last(key) or not (self.full or key in self.deleted):
            return False
        manager = self._manager if key.startswith(("Limit", "TasksMax")) else None
        return not manager or not (manager.is_uncertain or manager.last(f"Default{key}"))

    def effective(self, key: str) -> Effective:
        if setting := self.last(key):
            return Effective(setting.value.value if setting.known else None, setting)
        if self.is_uncertain:
            return Effective(None)
        vendors = _vendor_settings(self.name).get(key)
        if vendors and not self.full and key not in self.deleted:
            return Effective(vendors, is_vendors=True)
        if self._manager and (self._manager.is_uncertain or self._manager.last(f"Default{key}")):
            return self._manager.effective(f"Default{key}")
        return Effective(bundled_json("facts/systemd.json")["defaults"].get(key))

    def add(self, path: str, file: File, *, is_drop_in: bool) -> None:
        if file.content is None:
            self.is_uncertain = True
            return
        text = read_unit(file.content, self._sections, is_whole=file.is_whole)
        self.is_uncertain |= text.has_gaps
        self.files.append(UnitFile(path, text, file.write))
        # An empty file masks the unit, and is no attempt to define it.
        if not is_drop_in and file.is_whole and file.content.value.strip():
            self.full = self.files[-1]

    def edit_vendors(self, path: str, writes: list[Write]) -> None:
        """Replay edits on the image's file. Only the values that they write are the user's."""
        original = writes[0].text.becomes(_vendor_text(self.name))
        file: File | None = File(original, True, writes[0])
        settings: list[Setting] = []
        for count, write in enumerate(writes):
            file = file_after(write, file)
            if file is None or file.content is None or count == _MOST_EDITS_REPLAYED:
                self.is_uncertain = True
                return
            settings = read_unit(file.content, self._sections).settings
            gone = _vendor_settings(self.name).keys() - {one.key.value for one in settings}
            self.deleted = {key: self.deleted.get(key, write) for key in gone}
        written = [one for one in settings if one.value.span() != original.span()]
        changed = [one for one in written if one.key.value != "ExecStart"]
        self.files.append(UnitFile(path, UnitText(changed, [], None, False), writes[-1]))


def resolve_units(
    files: dict[str, File], writes: list[Write], os: OS | None, *, anywhere: bool
) -> dict[str, Unit]:
    """Return the three runtime units and the manager. `anywhere`: paths are the project's own."""
    manager = Unit(MANAGER)
    units = {name: Unit(name, manager) for name in (CONTAINERD, KUBELET, DOCKER)}
    units[MANAGER] = manager
    # Of files with one name, that in /etc is the one that counts.
    by_rank = sorted(files, key=lambda path: path.startswith("/etc/"))
    chosen = {place: path for path in by_rank if (place := unit_path(path, anywhere=anywhere))}
    for place in [one for one in chosen if one.name == EVERY_SERVICE]:
        path, uses_docker = chosen.pop(place), any(one.name == DOCKER for one in chosen)
        names = [CONTAINERD, KUBELET, *[DOCKER] * uses_docker]
        for name in names if os is not OS.AL2 else ():  # systemd reads them since version 244
            chosen.setdefault(place._replace(name=name), path)  # a unit's own of that name wins
    for place in sorted(chosen, key=lambda place: place.drop_in or ""):
        path, unit = chosen[place], units[place.name]
        is_vendors = place.drop_in is None and not files[path].is_whole
        edits = _edits(path, writes) if is_vendors else []
        if edits and (place.name != MANAGER or any(edit.sed for edit in edits)):
            unit.edit_vendors(path, edits)
        elif place.is_read:
            unit.add(path, files[path], is_drop_in=place.drop_in is not None)
    return units


def _edits(path: str, writes: list[Write]) -> list[Write]:
    return [one for one in writes if one.path == path and one.change is not Change.REMOVE]
