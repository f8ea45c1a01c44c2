"""Checks what a run of the demo left behind. Usage: check_main_job.py REPORT FRAMES_FOLDER"""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text())
counts = report["functions"]["CheckRange"]
assert counts["calls"] > 100 and counts["mismatches"] == 0, counts
assert len(set(report["frame_hashes"])) > 20, "the picture does not move"
assert len(list(Path(sys.argv[2]).glob("*.png"))) == len(report["frame_hashes"]), "frames are missing"
