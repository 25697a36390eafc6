"""User data that several kinds of node are given."""

from functools import lru_cache

from nodevet.core.limits import BATCH
from nodevet.core.source import Span
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.scan import Scan


def is_given(launch: LaunchConfig, place: Span) -> bool:
    return any(given.text.draws_on(place) for given in launch.user_data)


@lru_cache(maxsize=BATCH)
def users_of(place: Span, scan: Scan) -> list[LaunchConfig]:
    """Return all whose user data holds what is written at a place."""
    return [one for one in _by_file(scan).get(place.path, ()) if is_given(one, place)]


@lru_cache(maxsize=1)
def _by_file(scan: Scan) -> dict[str, list[LaunchConfig]]:
    index: dict[str, list[LaunchConfig]] = {}
    for launch in scan.launch_configs:
        for path in {path for given in launch.user_data for path in given.text.paths}:
            index.setdefault(path, []).append(launch)
    return index
