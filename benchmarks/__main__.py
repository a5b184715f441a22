"""Every benchmark, or those named, one after another: python -m benchmarks [NAME]…"""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
RUNNABLE = [
    path.stem
    for path in sorted(FOLDER.glob("[a-z]*.py"))
    if 'if __name__ == "__main__":' in path.read_text(encoding="utf-8")
]

if unknown := set(sys.argv[1:]) - set(RUNNABLE):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(RUNNABLE)}.")
missed = []
for name in sys.argv[1:] or RUNNABLE:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=FOLDER.parent).returncode:
        missed.append(name)
sys.exit(f"\nMissed a target, or failed: {', '.join(missed)}" if missed else 0)
