"""The key in each row of a reference file: all that is needed to judge the row, as text that no program rewrites.

R, Excel and pandas round numbers, add columns and drop comments, but they leave a word alone.
A key is "v1_" and then JSON, deflated by zlib (which adds a checksum), in URL-safe base 64.
"""

import base64
import json
import re
import zlib
from typing import Any, NamedTuple

from rocsym.errors import ParameterError

VERSION = 1
_LARGEST_CONTENT = 200_000


class Key(NamedTuple):
    """Attributes:
    file: a digest that tells the rows of one file from those of another.
    others: what each convention would give here.
    about: in the first row only: `dtype`, `typical`, `spare`, the `conventions`, and perhaps which are `general`.
    """

    file: str
    row: int
    rows: int
    inputs: dict[str, Any]
    region: str
    is_ordinary: bool
    exact: float | None
    leeway: float
    others: list[float | None]
    about: dict[str, Any]


def encode(key: Key) -> str:
    packed = zlib.compress(json.dumps(key, separators=(",", ":")).encode(), 9)
    return f"v{VERSION}_{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def decode(text: str) -> Key:
    match = re.fullmatch(r"v(\d{1,4})_([\w-]+)", text)
    if match and int(match[1]) != VERSION:
        raise ParameterError(
            f"the key is of version {match[1]}, and this rocsym reads version {VERSION}; upgrade it"
        )
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(
            base64.urlsafe_b64decode(f"{match[2] if match else ''}=="), _LARGEST_CONTENT
        )
        key = Key(*json.loads(content))
        if unpacker.eof and _is_well_formed(key):
            return key
    except (ValueError, TypeError, KeyError, RecursionError, zlib.error):
        pass
    raise ParameterError("the key is missing or was changed; keep that column as it was written")


def _is_well_formed(key: Key) -> bool:
    kinds = (str, int, int, dict, str, bool, float | None, float, list, dict)
    if not all(map(isinstance, key, kinds)) or not 1 <= key.row <= key.rows:
        return False
    numbers = [
        each for value in key.inputs.values() for each in (value if isinstance(value, list) else [value])
    ]
    about = (key.about[name] for name in ("dtype", "typical", "spare", "conventions") if key.row == 1)
    return (
        all(isinstance(each, int | float) for each in numbers)
        and all(isinstance(each, float | None) for each in key.others)
        and all(map(isinstance, about, (str, float, int, list)))
        and isinstance(key.about.get("general", []), list)
        and key.about.get("typical", 1) > 0
    )
