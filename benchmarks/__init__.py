"""Speed, memory and quality measurements. Run one with `python -m benchmarks.NAME`."""

import os
from pathlib import Path

DATA = Path(os.environ.get("EVALSITE_TEST_DATA", Path(__file__).parent.parent.parent / "shared" / "data"))
