"""Times every feature beside its peers, and prints a Markdown table.

    python -m benchmarks.speed CORPUS_FOLDER [AREA...]

An area is a module benchmarks/speed_AREA.py with `rows(corpus, scratch)`, which yields `Row`s.
`corpus` is the folder of text files that docs/credits.md lists, and `scratch` an empty one.
"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from .timing import Row


def _rate(row: Row) -> str:
    return f"{row.rate:,.{0 if row.rate > 100 else 2}f} {row.unit}/s" if row.unit else ""


def _line(row: Row) -> str:
    cells = [row.job, f"{row.timing.seconds:.3g}", f"{row.timing.megabytes:,.0f}", _rate(row)]
    if row.peer:
        peer = _rate(row.peer) or f"{row.peer.timing.seconds:.3g} s"
        cells += [f"{row.peer.job}: {peer}", f"{row.rate / row.peer.rate:,.1f}"]
    return "| " + " | ".join([*cells, "", ""][:6]) + " |"


def main() -> None:
    areas = sorted(path.stem[6:] for path in Path(__file__).parent.glob("speed_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("areas", nargs="*", default=areas, help=", ".join(areas))
    arguments = parser.parse_args()
    print("| Job | Seconds | Peak MB | Rate | Peer | Times the peer |\n|---|--:|--:|--:|---|--:|")
    for area in arguments.areas:
        with tempfile.TemporaryDirectory() as scratch:
            rows = import_module(f"benchmarks.speed_{area}").rows(arguments.corpus, Path(scratch))
            for row in rows:
                print(_line(row), flush=True)


if __name__ == "__main__":
    main()
