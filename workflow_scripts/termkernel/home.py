"""Where the workflow's own files are."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parent
# A wheel carries the workflow inside the library; in a checkout, it is the other way round.
PACKAGED = (LIBRARY / "packaged").is_dir()
HOME = LIBRARY / "packaged" if PACKAGED else LIBRARY.parents[1]
SCRIPTS = HOME / "workflow_scripts"
