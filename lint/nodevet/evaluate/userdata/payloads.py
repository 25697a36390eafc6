"""Takes user data apart. Code that would not run, for a fault in its wrapping, is still kept."""

from collections.abc import Iterator

from nodevet.core.limits import MAX_USER_DATA_BYTES, SCAN_LIMIT, UnreadableError
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.evaluate.userdata.formats import Format, first_code_line, format_of
from nodevet.evaluate.userdata.mime import Archive, Entity, read_mime
from nodevet.read.encodings import TOO_LARGE, from_base64, normalised

NODE_CONFIG_TYPE = "application/node.eks.aws"

_BOOTHOOK = "#cloud-boothook"
_FORMATS_BY_TYPE = {NODE_CONFIG_TYPE: Format.NODE_CONFIG, "text/cloud-config": Format.CLOUD_CONFIG}
_FORMATS_BY_OS = {OS.BOTTLEROCKET: Format.TOML, OS.WINDOWS: Format.POWERSHELL}
_MAX_NESTED_ARCHIVES = 4


class UserData(NamedTuple):
    """A whole user data, or a piece that the launcher builds into one."""

    text: Text
    content_type: str | None = None  # given: it becomes a MIME part of this type
    fragment: bool = False  # lines inside the launcher's own script, so they need no shebang
    is_inside_script: bool = False  # the launcher certainly writes lines of its own above it
    filename: str | None = None
    merge_type: str | None = None


class Part(NamedTuple):
    text: Text
    format: Format
    content_type: str | None = None  # None: it is not wrapped in MIME
    type_header: Text | None = None
    encoding_header: Text | None = None  # only if it says base64
    fragment: bool = False
    filename: str | None = None  # cloud-init runs scripts in the order of their names
    merge_type: str | None = None

    @property
    def script(self) -> Text:
        """What cloud-init saves and runs."""
        if not self.is_boothook:
            return self.text
        return self.text[len(self.text) - len(self.text.value.removeprefix(_BOOTHOOK).lstrip()) :]

    @property
    def is_boothook(self) -> bool:
        is_typed = self.content_type == "text/cloud-boothook"
        return is_typed or self.text.value.startswith(_BOOTHOOK)

    @property
    def first_line(self) -> Text:
        return self.text.strip().partition("\n")[0] or self.type_header or self.text


class Payload(NamedTuple):
    """One whole user data, or one piece of it that a launcher takes."""

    given: UserData
    sent: Text  # decoded
    text: Text  # that, with LF line ends and no byte order mark
    is_encoded: bool
    format: Format  # by its looks, whatever the node expects
    archive: Archive | None
    parts: list[Part]

    @property
    def has_node_config(self) -> bool:
        return any(part.format is Format.NODE_CONFIG for part in self.parts)

    @property
    def first_line(self) -> Text:
        return normalised(self.given.text).strip().partition("\n")[0] or self.given.text


def read_payload(given: UserData, os: OS | None) -> Payload:
    if len(given.text) > MAX_USER_DATA_BYTES:
        raise UnreadableError(TOO_LARGE)
    decoded = from_base64(given.text)
    is_encoded = decoded is not None and _has_a_mark(normalised(decoded).value)
    sent = decoded if decoded and is_encoded else given.text
    text = normalised(sent)
    SCAN_LIMIT.spend(len(text) / 3, 10 * len(text))
    looks = format_of(text.value)
    if looks is Format.MIME:
        archive = _archive(text)
        parts = _within_limit(_parts_of(archive, 0))
        return Payload(given, sent, text, is_encoded, looks, archive, parts)
    expected = _FORMATS_BY_TYPE.get(given.content_type or "", looks)
    if os in _FORMATS_BY_OS and looks in (Format.SHELL, Format.OTHER):
        expected = _FORMATS_BY_OS[os]
    part = Part(
        text,
        expected,
        given.content_type,
        fragment=given.fragment,
        filename=given.filename,
        merge_type=given.merge_type,
    )
    return Payload(given, sent, text, is_encoded, looks, None, [part])


def _has_a_mark(decoded: str) -> bool:
    """A short word can be valid base64 by chance."""
    return decoded.lstrip().startswith("#") or format_of(decoded) is not Format.SHELL


def _archive(text: Text) -> Archive:
    first_header = first_code_line(text.value)
    return read_mime(text[first_header.start(1) if first_header else 0 :])


def _parts_of(archive: Archive, depth: int) -> Iterator[Part]:
    for entity in archive.parts:
        part = _part(entity)
        if part.format is Format.MIME and depth < _MAX_NESTED_ARCHIVES:
            yield from _parts_of(_archive(part.text), depth + 1)
        else:
            yield part


def _within_limit(parts: Iterator[Part]) -> list[Part]:
    """Compressed parts that each keep to the limit may pass it together."""
    kept, size = [], 0
    for part in parts:
        if (size := size + len(part.text)) > MAX_USER_DATA_BYTES:
            raise UnreadableError(TOO_LARGE)
        kept.append(part)
    return kept


def _part(entity: Entity) -> Part:
    encoding = entity.headers.get("content-transfer-encoding")
    if encoding and encoding.value.lower() != "base64":
        encoding = None
    body = normalised((from_base64(entity.body) if encoding else None) or entity.body)
    looks = format_of(body.value)
    if looks in (Format.SHELL, Format.OTHER) or entity.content_type == NODE_CONFIG_TYPE:
        looks = _FORMATS_BY_TYPE.get(entity.content_type, looks)
    merge_type = entity.headers.get("merge-type") or entity.headers.get("x-merge-type")
    return Part(
        body,
        looks,
        entity.content_type,
        entity.headers.get("content-type"),
        encoding,
        filename=entity.filename,
        merge_type=merge_type.value if merge_type else None,
    )
