"""What a run tells its cluster jobs, each of which reads the Snakefile again.

A job may share no folder with the run, and the config may have been edited since the run began.
So the settings, and all that was learned from the user's files, travel in an environment variable.
"""

import base64
import json
import os
import zlib
from typing import Any


def hand_over(variable: str, content: dict[str, Any]) -> None:
    """In letters that no executor's quoting can harm."""
    os.environ[variable] = base64.b64encode(zlib.compress(json.dumps(content).encode())).decode()


def handed_over(variable: str) -> dict[str, Any] | None:
    """None on a cluster that clears the environment. Its jobs read the shared folder."""
    packed = os.environ.get(variable)
    return json.loads(zlib.decompress(base64.b64decode(packed))) if packed else None
