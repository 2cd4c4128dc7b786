"""Says which extra to install before an import fails."""

from collections.abc import Iterable
from importlib.util import find_spec

from placescout_common.errors import BadInput


def require_extra(extra: str, modules: Iterable[str], needed_by: str) -> None:
    if not all(map(find_spec, modules)):
        raise BadInput(
            f"{needed_by} needs the extra `{extra}`. Install placescout[{extra}] the way you "
            f'installed placescout; in a clone: pip install ".[{extra}]"'
        )
