"""Run benchmarks, and put their tables into docs/performance.md: `make bench PARTS="race ..."`."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/performance.md"
RACES = "race", "tight", "held-out", "families", "folds"
OTHERS = "resampling", "calls", "features", "large", "interfaces", "figures", "explorer"


def run(part):
    """Run one benchmark in a process of its own, and return what it prints."""
    words = ["benchmarks.race", part] if part in RACES else [f"benchmarks.{part}"]
    lines = []
    with subprocess.Popen(
        [sys.executable, "-m", *words], stdout=subprocess.PIPE, text=True
    ) as child:
        for line in child.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    if child.returncode:
        sys.exit(f"the benchmark {part!r} failed")
    return "".join(lines).strip()


for part in sys.argv[1:] or RACES + OTHERS:
    if part not in RACES + OTHERS:
        sys.exit(f"no benchmark is named {part!r}; they are {', '.join(RACES + OTHERS)}")
    print(f"\n## {part}\n", flush=True)
    table = run(part)
    before, after = re.split(rf"(?s)<!-- {part} -->.*?<!-- end -->", PAGE.read_text())
    PAGE.write_text(f"{before}<!-- {part} -->\n{table}\n<!-- end -->{after}")
