"""Where the workflow's own files are."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the library; in a checkout, it is the other way round.
_PACKAGED = LIBRARY / "packaged"
HOME = _PACKAGED if _PACKAGED.is_dir() else LIBRARY.parents[1]
SCRIPTS = HOME / "workflow_scripts"
