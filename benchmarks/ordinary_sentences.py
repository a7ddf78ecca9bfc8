"""Treebank sentences whose first verb after the subject is the main clause's."""

import lzma
from collections.abc import Iterator
from pathlib import Path


def ordinary_sentences(treebank: Path) -> Iterator[str]:
    """From a Universal Dependencies file: punctuated statements of 4 to 40 tokens with a subject,
    in which no verb comes before the main clause's first."""
    for block in lzma.decompress(treebank.read_bytes()).decode().split("\n\n"):
        lines = block.splitlines()
        rows = [line.split("\t") for line in lines if line.split("\t")[0].isdigit()]
        if not 4 <= len(rows) <= 40 or rows[-1][1] not in (".", "!"):
            continue
        root = next(row[0] for row in rows if row[6] == "0")
        verb = next((row for row in rows if row[4].startswith(("VB", "MD"))), None)
        subject = next(
            (r for r in rows if r[6] == root and r[7].startswith(("nsubj", "expl"))), None
        )
        if verb is None or subject is None or int(subject[0]) > int(verb[0]):
            continue
        is_main = verb[0] == root or (verb[6] == root and verb[7].startswith(("aux", "cop")))
        if is_main and not any(row[1] in (".", "!", "?") for row in rows[:-1]):
            yield next(
                line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")
            )
