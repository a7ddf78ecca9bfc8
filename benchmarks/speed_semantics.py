"""`ice`, the `space` commands and `design`, beside GPT-2 and text2vec.

text2vec is timed if `Rscript` is on PATH and has it.
"""

import shutil
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from xopen import xopen

import lexpect
from lexpect.data.spaces.corpus import find_files
from lexpect.models.similarity.reduction import reduce_space

from .peers import gpt2_speed
from .speed_parsing import corpus_sentences
from .timing import Row, time_command, time_program, time_python


def write_sample(corpus: Path, words: int, path: Path) -> int:
    """The corpus's lines, from its last file back, up to this many words. Returns the number."""
    written = 0
    with path.open("w", encoding="utf-8") as sample:
        for file in reversed(find_files([corpus])):
            with xopen(file.path, "rt", threads=0) as lines:
                for line in lines:
                    if written >= words:
                        return written
                    sample.write(line)
                    written += len(line.split())
    return written


def _reading(path: Path) -> Callable[[], object]:
    warnings.simplefilter("ignore")
    table = pd.read_csv(path, keep_default_na=False)
    lexpect.ice(table.head(20_000))
    return lambda: lexpect.ice(table)


def _reducing() -> Callable[[], object]:
    space = lexpect.space.load()
    return lambda: reduce_space(space, 300)


def ice_rows(corpus: Path, scratch: Path) -> Iterator[Row]:
    yield Row("`ice`, one pair, command", time_command("ice", "doctor nurse", runs=5))
    gpt2, text, table = gpt2_speed(corpus_sentences(corpus, 300)), scratch / "t", scratch / "t.csv"
    for size in (100_000, 1_000_000):
        words = write_sample(corpus, size, text)
        pd.DataFrame({"word": text.read_text(encoding="utf-8").split()}).to_csv(table, index=False)
        timing = time_command("ice", "--file", table, "-o", scratch / "out.csv", runs=2)
        yield Row(f"`ice`, {size:,} words of running text, command", timing, words, "words", gpt2)
    job = f"`ice`, {size:,} words of running text, Python"
    yield Row(job, time_python(_reading, table), words, "words", gpt2)


def building_rows(corpus: Path, scratch: Path) -> Iterator[Row]:
    text, build = scratch / "corpus.txt", ("space", "build", "-o", scratch / "s")
    words = write_sample(corpus, 1_000_000, text)
    timing = time_command(*build, text, "--no-lemmas", runs=2)
    yield Row("`space build --no-lemmas`, 1M words", timing, words, "words")
    words, peer = write_sample(corpus, 10_000_000, text), None
    if shutil.which("Rscript"):
        script = Path(__file__).with_name("text2vec_counts.R")
        peer = Row("text2vec", time_program("Rscript", script, text, scratch / "r"), words, "words")
    for options in (" --no-lemmas", "", " --dimensions 500", " --dimensions 20000"):
        timing = time_command(*build, text, *options.split(), runs=2)
        yield Row(f"`space build{options}`, 10M words", timing, words, "words", peer)
    words = write_sample(corpus, 10**9, text)
    timing = time_command(*build, text, "--no-lemmas")
    yield Row(f"`space build --no-lemmas`, {words / 1e6:.0f}M words", timing, words, "words")


def query_rows(scratch: Path) -> Iterator[Row]:
    yield Row("the bundled space's SVD, on first use", time_python(_reducing))
    one = {
        "space similarity": ("cat", "dog"),
        "space neighbours": ("cat",),
        "space associates": ("cat",),
        "space learn": ("boil water in the ___", "kettle"),
        "design": ("cat", "nurse"),
    }
    for command, arguments in one.items():
        yield Row(f"`{command}`, smallest", time_command(*command.split(), *arguments, runs=2))
    words, table = lexpect.space.load().context_words, scratch / "table.csv"
    drawn = np.random.default_rng(0).choice(words, (22, 100_000))
    passages = [f"{' '.join(row[:10])} ___ {' '.join(row[10:])}" for row in drawn[2:, :2000].T]
    many = {
        "space similarity": ({"word1": drawn[0], "word2": drawn[1]}, "pairs"),
        "space neighbours": ({"word": words[:1000]}, "words"),
        "space learn": ({"passage": passages, "probe": words[:2000]}, "passages"),
        "design": ({"target": words[1000:2000]}, "targets"),
    }
    for command, (columns, unit) in many.items():
        (frame := pd.DataFrame(columns)).to_csv(table, index=False)
        timing = time_command(*command.split(), "--file", table, "-o", scratch / "out.csv")
        yield Row(f"`{command}`, {len(frame):,} {unit}", timing, len(frame), unit)


def rows(corpus: Path, scratch: Path) -> Iterator[Row]:
    yield from ice_rows(corpus, scratch)
    yield from building_rows(corpus, scratch)
    yield from query_rows(scratch)
