"""`parse`, `Reader`, the networks and start-up, beside GPT-2, pyAgrum and pgmpy."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
from xopen import xopen

import lexpect
from lexpect.data.spaces.corpus import find_files

from .peers import GPT2, gpt2_speed
from .timing import Row, time_command, time_program, time_python

HORSE = "The horse raced past the barn fell."
_SENTENCE = re.compile(r"(?<![^.!?] )(?<!\S)[A-Z][^.!?\n]+[.!?](?!\S)")
_A_MILLION_WORDS = 64_000  # sentences
_QUERIES, _BATCH, _PEER_QUERIES = 100_000, 2000, 500


def corpus_sentences(corpus: Path, count: int) -> list[str]:
    """Different sentences of 5 to 40 words, from each file in turn."""

    def of_file(path: Path) -> Iterator[str]:
        with xopen(path, "rt", threads=0) as lines:
            for line in lines:
                yield from (s for s in _SENTENCE.findall(line) if 5 <= len(s.split()) <= 40)

    turns = zip_longest(*(of_file(file.path) for file in find_files([corpus])))
    return list(dict.fromkeys(filter(None, islice(chain.from_iterable(turns), 2 * count))))[:count]


def _parsing(sentences: list[str], draws: int = 0, lm: str | None = None) -> Callable[[], object]:
    warnings.simplefilter("ignore")
    lexpect.parse(HORSE, draws=draws, lm=lm)
    return lambda: lexpect.parse(sentences, draws=draws, lm=lm)


def _reading(words: list[str]) -> Callable[[], object]:
    reader = lexpect.Reader()
    reader.read(".")
    return lambda: [reader.read(word) for word in words]


def _own_queries() -> Callable[[], object]:
    from lexpect._engines import engine_for
    from lexpect.models.networks.supports import Supports

    engine = engine_for()
    network, random = engine.networks[0], np.random.default_rng(0)
    batches = random.random((_QUERIES // _BATCH, 4, len(engine.states), _BATCH))
    batches[:, 0] /= batches[:, 0].sum(axis=1, keepdims=True)
    return lambda: [network.by_reading(network.state_weights(Supports(*b))) for b in batches]


def _pyagrum_queries(path: Path) -> Callable[[], object]:
    """Only evidence changes between its queries, while each of ours has new tables."""
    import pyagrum

    engine = pyagrum.LazyPropagation(pyagrum.loadBN(str(path)))
    engine.addTarget("Reading")
    likelihoods = np.random.default_rng(0).random((_PEER_QUERIES, 3)).tolist()
    engine.setEvidence({"Supported": "yes", "Attachment": likelihoods[0]})

    def query(likelihood: list[float]) -> object:
        engine.chgEvidence("Attachment", likelihood)
        return engine.posterior("Reading")

    return lambda: list(map(query, likelihoods))


def _words(sentences: list[str]) -> int:
    return len(" ".join(sentences).split())


def rows(corpus: Path, scratch: Path) -> Iterator[Row]:
    yield Row("`lexpect --help`", time_command("--help", runs=5))
    pgmpy = min(time_program(sys.executable, "-c", "import pgmpy.models") for _ in range(3))
    one = time_command("parse", HORSE, runs=3)
    yield Row("`parse`, one sentence, command", one, peer=Row("importing pgmpy", pgmpy))

    many = corpus_sentences(corpus, _A_MILLION_WORDS)
    gpt2 = gpt2_speed(many[:300])
    for count in (5_000, _A_MILLION_WORDS):
        (scratch / "in.txt").write_text("\n".join(many[:count]), encoding="utf-8")
        timing = time_command("parse", "--file", scratch / "in.txt", "-o", scratch / "out.csv")
        yield Row(
            f"`parse`, {count:,} sentences, command", timing, _words(many[:count]), "words", gpt2
        )
    for count, draws in ((50, 0), (5_000, 0), (500, 1000)):
        job = f"`parse`, {count:,} sentences{f', {draws:,} draws' * bool(draws)}, Python"
        yield Row(
            job, time_python(_parsing, many[:count], draws), _words(many[:count]), "words", gpt2
        )
    # In a garden path the language model is asked about every wording.
    garden_paths = lexpect.datasets.load("sap").query("condition == 'ambiguous'")["sentence"]
    for name, sentences, peer in (
        ("300 sentences", many[:300], gpt2),
        ("72 garden paths", list(garden_paths), gpt2_speed(list(garden_paths))),
    ):
        timing = time_python(_parsing, sentences, 0, GPT2)
        yield Row(f"`parse --lm`, {name}, Python", timing, _words(sentences), "words", peer)
    words = " ".join(many[:100]).split()
    yield Row("`Reader`, a word at a time", time_python(_reading, words), len(words), "words")

    yield Row(
        "`network`", time_command("network", "The horse raced", "-o", scratch / "network.bif")
    )
    peer = Row(
        "pyAgrum", time_python(_pyagrum_queries, scratch / "network.bif"), _PEER_QUERIES, "queries"
    )
    yield Row(
        "network queries, 2,000 a batch", time_python(_own_queries), _QUERIES, "queries", peer
    )
    yield Row(
        "`lexicon roles`, one pair, command",
        time_command("lexicon", "roles", "chase", "dog", runs=2),
    )
