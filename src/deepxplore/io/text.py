"""Text files, in the encodings that people's programs save them in."""

import math
from pathlib import Path

import charset_normalizer

from deepxplore.errors import InputError

# In order of trust. Left to choose, the library takes a short file for the wrong encoding.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    fitting = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=math.inf)
    texts = {match.encoding: str(match) for match in fitting}
    text = next((texts[name] for name in _ENCODINGS if name in texts), None)
    if text is None or "\0" in text:
        raise InputError(f"{path}: this is not a text file. Save it as text in UTF-8.")
    return text
