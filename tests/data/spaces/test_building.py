import os
import signal
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from xopen import xopen

import lexpect
from lexpect import LexpectError
from lexpect.data.spaces.building import BuildSettings, build_space
from lexpect.data.spaces.corpus import find_files
from lexpect.data.spaces.count_table import CountTable
from lexpect.data.spaces.tokens import Tokeniser, split_tokens
from lexpect.data.workers import dask_workers, local_workers

CLOSED = frozenset({"the", "of"})
PLAIN = Tokeniser(None, False, CLOSED)
SPELLINGS = {"the": "The", "cat": "cat,", "café": "«CAFÉ»", "don't": "don’t", "dog": "(dog)"}
WORDS = ["the", "of", "cat", "dog", "café", "don't", "sun", "rain"]
ALL = {"lemmas": False, "min_count": 1, "held_out": 0}


def naive_counts(documents, window, weight=lambda distance: 1):
    counts = Counter()
    for words in documents:
        for i, word in enumerate(words):
            for j, other in enumerate(words):
                if 0 < abs(i - j) <= window and other not in CLOSED:
                    counts[word, other] += weight(abs(i - j))
    return counts


def cells(space):
    table = space.to_scipy().todok()
    return {(space.words[i], space.context_words[j]): n for (i, j), n in table.items()}


def random_documents(number, length, words=WORDS):
    generator = np.random.default_rng(0)
    return [generator.choice(words, length).tolist() for _ in range(number)]


def write(path, documents):
    path.write_text("\n\n".join(map(" ".join, documents)), encoding="utf-8")
    return path


@given(
    documents=st.lists(st.lists(st.sampled_from(WORDS), max_size=25), max_size=6),
    window=st.integers(1, 12),
    chunk_size=st.integers(1, 200),
    workers=st.integers(1, 4),
    gap=st.sampled_from([" ", "\n", " -- ", "\u00a0", "\r\n"]),
    end=st.sampled_from(["\n\n", "\r\n\r\n", "\n \t\n\n"]),
    marked=st.booleans(),
)
def test_counts_equal_a_double_loop(
    tmp_path_factory, documents, window, chunk_size, workers, gap, end, marked
):
    documents = [*documents, ["fog", "mist"], ["sun"]]
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    text = end.join(gap.join(SPELLINGS.get(word, word) for word in words) for words in documents)
    path.write_bytes(text.encode())
    without = ("sun",) * marked
    settings = BuildSettings(PLAIN, window, 50, 1, 0, without=without, chunk_size=chunk_size)
    with local_workers(workers) as pool:
        space = build_space(find_files([path]), settings, pool)
    kept = [words for words in documents if not set(without) & set(words)]
    assert cells(space) == naive_counts(kept, window)
    frequencies = dict(zip(space.words, space.vocabulary.frequencies, strict=True))
    assert frequencies == Counter(word for words in kept for word in words)


@given(st.integers(1, 200), st.integers(1, 300), st.sampled_from([5, 2**39]))
def test_packing_keeps_every_count(rows, width, largest):
    generator = np.random.default_rng(rows)
    dense = generator.integers(0, largest, (rows, width)) * (generator.random((rows, width)) < 0.2)
    table, some = CountTable.pack(sparse.csr_array(dense)), generator.integers(0, rows, 9)
    assert (table.matrix().toarray() == dense).all()
    assert (table.rows(some, (width + 1) // 2) == dense[some, : (width + 1) // 2]).all()


def test_associates_are_tapered_weighted_counts_above_chance(tmp_path):
    pets, weather = (random_documents(9, 30, ["the", *pair]) for pair in (WORDS[2:4], WORDS[6:]))
    write(tmp_path / "pets.txt", pets), write(tmp_path / "weather.txt", weather)
    options = {"function_words": CLOSED, "associates": 5, "weights": {"pets": 3}, "window": 2}
    space = lexpect.space.build(tmp_path, **ALL, **options)
    expected = naive_counts(pets * 3 + weather, 4, lambda distance: 5 - distance)
    cat = space.words.index("cat")
    ids, counts = next(space.associates.cells([cat]))
    assert {space.words[i] for i in ids} == {"cat", "dog"}
    assert space.associates.totals[cat] == expected["cat", "cat"] + expected["cat", "dog"]
    exact = [expected["cat", space.words[i]] for i in ids]
    assert np.sqrt(counts) == pytest.approx(np.sqrt(exact), abs=1)


def test_every_kind_of_file_gives_the_same_counts(tmp_path):
    documents = random_documents(6, 12)
    expected = naive_counts(documents, 5)
    for name in ("a.txt", "b.txt.gz", "c.txt.xz", "d.txt.zst"):
        with xopen(tmp_path / name, "wt", encoding="utf-8") as file:
            file.write("\n\n".join(map(" ".join, documents)))
    lines = []
    for words in documents:
        lines.append("# newdoc")
        for sentence in (words[:5], words[5:]):
            lines += [f"{n}\t{word}" + "\t_" * 8 for n, word in enumerate(sentence, 1)] + [""]
    (tmp_path / "e.conllu").write_text("\n".join(lines), encoding="utf-8")
    for path in tmp_path.iterdir():
        assert cells(lexpect.space.build(path, function_words=CLOSED, **ALL)) == expected
    for corpus, copies in ((tmp_path, 5), (str(tmp_path / "*.txt.*"), 3)):
        space = lexpect.space.build(corpus, function_words=CLOSED, **ALL)
        assert cells(space) == {pair: copies * count for pair, count in expected.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("opening", [20, 22, 24, 26, 4000])
def test_every_encoding_gives_the_same_counts(tmp_path, monkeypatch, encoding, opening):
    monkeypatch.setattr(
        "lexpect.data.files.text._OPENING_BYTES", opening
    )  # some cut a character in two
    words = ["café", "crème", "brûlée", "éclair"] * 5
    with xopen(tmp_path / "text.txt.gz", "wb") as file:
        file.write(" ".join(words).encode(encoding))
    space = lexpect.space.build(tmp_path / "text.txt.gz", function_words=CLOSED, **ALL)
    assert cells(space) == naive_counts([words], 5)


def test_what_ends_a_document_can_be_set(tmp_path):
    (path := tmp_path / "text.txt").write_text("cat dog\nsun\n\nrain")
    near = {
        rule: {other for word, other in cells(space) if word == "cat"}
        for rule in ("line", "blank-line", "file")
        for space in [lexpect.space.build(path, documents=rule, **ALL)]
    }
    assert near == {"line": {"dog"}, "blank-line": {"dog", "sun"}, "file": {"dog", "sun", "rain"}}


@pytest.mark.parametrize("per_file", [1, 60])
def test_held_out_documents_are_not_counted(tmp_path, per_file):
    documents = random_documents(60, 120)
    for first in range(0, 60, per_file):
        write(tmp_path / f"story{first}.txt", documents[first : first + per_file])
    space = lexpect.space.build(tmp_path, function_words=CLOSED, **ALL | {"held_out": 2})
    aside = [[space.words[i] for i in text.ids if i >= 0] for text in space.held_out]
    rest = [words for words in documents if [w for w in words if w not in CLOSED] not in aside]
    assert len(rest) == 58
    assert cells(space) == naive_counts(rest, 5)


@pytest.mark.parametrize(
    ("language", "text", "typed", "lemmas"),
    [
        (
            "de",
            "Die Hunde bellten im Garten.\n\nDie Kinder lasen Bücher in der Schule.",
            ("Hunde bellte", "Büchern bellte"),
            ["hund", "bellen", "buch", "bellen"],
        ),
        (
            "fr",
            "Les chiens aboyaient dans les jardins.\n\nLes enfants lisaient des journaux.",
            ("Chiens aboyait", "journaux aboyait"),
            ["chien", "aboyer", "journal", "aboyer"],
        ),
    ],
)
def test_other_languages(tmp_path, language, text, typed, lemmas):
    (path := tmp_path / "text.txt").write_text(text, encoding="utf-8")
    lexpect.space.build(path, output=tmp_path / "s", language=language, min_count=1)
    result = lexpect.ice(typed, space=tmp_path / "s")
    assert result.lemma.tolist() == lemmas
    assert result.context_gain_bits[1] > 0 > result.context_gain_bits[3]


def test_a_space_treats_stimuli_as_its_corpus(tmp_path, cli):
    write(tmp_path / "text.txt", [["cats", "cat", "the", "rain", "sun"]] * 30)
    (tmp_path / "closed.txt").write_text("Rain\n")
    arguments = ("text.txt", "-o", "s", "--no-lemmas", "--function-words", "closed.txt")
    assert cli("space", "build", *arguments).returncode == 0
    result = lexpect.ice("Cats, the rain", space=tmp_path / "s")
    assert result.lemma.tolist() == ["cats", "the", "rain"]
    assert result.is_content.tolist() == [True, True, False]


def test_tokens():
    assert split_tokens("“Can’t-do” 'tis 3.5%") == ["can't", "do", "tis", "3", "5"]


def test_exports(tmp_path):
    documents = random_documents(5, 40)
    space = lexpect.space.build(write(tmp_path / "t", documents), function_words=CLOSED, **ALL)
    expected = naive_counts(documents, 5)
    assert space.to_pandas().loc["the", "café"] == expected["the", "café"]
    for name in ("s.npz", "s.csv", "s.txt"):
        lexpect.space.export(space, output=tmp_path / name)
    assert (sparse.load_npz(tmp_path / "s.npz") != space.to_scipy()).nnz == 0
    assert np.load(tmp_path / "s.npz")["context_words"].tolist() == space.context_words
    assert pd.read_csv(tmp_path / "s.csv", index_col=[0, 1])["count"].to_dict() == expected
    header, *lines = (tmp_path / "s.txt").read_text(encoding="utf-8").splitlines()
    vectors = {word: np.array(rest, float) for word, *rest in map(str.split, lines)}
    assert header == f"{len(WORDS)} {len(vectors['cat'])}"
    cat, dog = (vectors[word] / np.linalg.norm(vectors[word]) for word in ("cat", "dog"))
    cosine = lexpect.space.similarity("cat", "dog", space=space).similarity[0]
    assert cat @ dog == pytest.approx(cosine, abs=1e-6)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "0 words"),
        (b"too short", {}, "--min-count"),
        ("café ".encode() + "café".encode("cp1252"), {}, "UTF-8"),
        (b"a\0b", {}, "not text"),
        (b"a b", {"window": 0}, "window"),
        (b"a b", {"dimensions": 10**6}, "dimensions"),
        (b"a b", {"language": "xx"}, "no lemmatiser"),
        (b"a b", {"documents": "page"}, "blank-line"),
        (b"a b", {"without": "c"}, "no document has"),
        (b"a b", {"weights": {"other": 2}}, "named like"),
    ],
)
def test_bad_input_leaves_no_space(tmp_path, content, options, message):
    (tmp_path / "text.txt").write_bytes(content)
    with pytest.raises(LexpectError, match=message):
        lexpect.space.build(tmp_path / "text.txt", output=tmp_path / "s", lemmas=True, **options)
    assert os.listdir(tmp_path) == ["text.txt"]


def test_damaged_and_newer_spaces_are_refused(tmp_path):
    corpus = write(tmp_path / "text.txt", random_documents(5, 40))
    with pytest.raises(LexpectError, match="also an input"):
        lexpect.space.build(corpus, output=corpus, **ALL)
    lexpect.space.build(corpus, output=tmp_path / "s", **ALL)
    (tmp_path / "cut").write_bytes((tmp_path / "s").read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "new", "w") as archive:
        archive.writestr("header.json", '{"kind": "space", "format": 99}')
    for name, message in (("cut", "damaged"), ("new", "newer"), ("none", "Cannot read")):
        with pytest.raises(LexpectError, match=message):
            lexpect.ice("cat", space=tmp_path / name)


@pytest.mark.slow
def test_dask_gives_the_same_counts_when_a_worker_is_killed(tmp_path):
    from distributed import Client, LocalCluster

    documents = random_documents(40, 100)
    path = write(tmp_path / "text.txt", documents)
    settings = BuildSettings(PLAIN, 5, 50, 1, 0, chunk_size=400)
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster, Client(cluster) as client:
        living, killed = list(client.run(os.getpid).values()), []

        def kill_one_in_each_pass(stage, done, total):
            if stage != "Finding lemmas" and done > 1500 and stage not in killed:
                killed.append(stage)
                os.kill(living.pop(), signal.SIGKILL)

        with dask_workers(cluster.scheduler_address) as pool:
            space = build_space(find_files([path]), settings, pool, kill_one_in_each_pass)
        again = lexpect.space.build(
            path, scheduler=cluster.scheduler_address, function_words=CLOSED, **ALL
        )
    assert killed == ["Reading words", "Counting windows"]
    assert cells(space) == cells(again) == naive_counts(documents, 5)
