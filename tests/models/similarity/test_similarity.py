import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cosine
from statsmodels.stats.contingency_tables import Table2x2

import lexpect
from lexpect import LexpectError, LexpectNotice
from lexpect.models.similarity import reduction

TOPICS = [[f"{topic}{letter}" for letter in "abcdefghijklmno"] for topic in ("sea", "sky", "oak")]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    generator = np.random.default_rng(0)
    documents = [generator.choice([*TOPICS[n % 3], "the"], 40) for n in range(90)]
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    path.write_text("\n\n".join(map(" ".join, documents)))
    return lexpect.space.build(path, lemmas=False, window=2)


@pytest.fixture(scope="module")
def counts(space):
    return space.to_pandas().sparse.to_dense()


def test_the_paper_preset_is_the_cosine_of_raw_counts(space, counts):
    result = lexpect.space.similarity("Seaa", ["seab", "skya"], space=space, preset="paper")
    expected = [1 - cosine(counts.loc["seaa"], counts.loc[word]) for word in ("seab", "skya")]
    assert result.similarity.tolist() == pytest.approx(expected)


def test_the_default_is_the_cosine_of_left_singular_vectors_of_ppmi(space, counts):
    chance = counts.sum() ** 0.75 / (counts.sum() ** 0.75).sum()
    ppmi = np.log(np.maximum(counts.div(counts.sum(axis=1), axis=0) / chance, 1))
    vectors = pd.DataFrame(np.linalg.svd(ppmi)[0][:, :6], counts.index)
    result = lexpect.space.similarity("seaa", space.words, space=space, rank=6)
    expected = [1 - cosine(vectors.loc["seaa"], vectors.loc[word]) for word in space.words]
    assert result.similarity.tolist() == pytest.approx(expected, abs=1e-3)


def test_the_iteration_finds_the_leading_subspace_of_a_wide_matrix():
    generator = np.random.default_rng(0)
    dense = generator.normal(size=(300, 8)) @ generator.normal(size=(8, 400))
    dense = (dense + generator.normal(size=dense.shape)).astype(np.float32)
    found = reduction.left_singular_vectors(sparse.csr_array(dense), 8)
    assert np.abs(found.T @ np.linalg.svd(dense)[0][:, :8]) == pytest.approx(np.eye(8), abs=1e-3)


def test_the_svd_is_cached_and_a_damaged_cache_is_replaced(space, monkeypatch, tmp_path):
    monkeypatch.setattr(reduction, "_CACHED_CELLS", 0)
    monkeypatch.setattr(reduction, "user_cache_path", lambda name: tmp_path)
    first = reduction.reduced_vectors(space)
    (path,) = tmp_path.iterdir()
    path.write_bytes(b"damaged")
    assert (reduction.reduced_vectors(space) == first).all()
    monkeypatch.setattr(reduction, "reduce_space", None)
    assert (reduction.reduced_vectors(space) == first).all()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_neighbours_are_the_most_similar_content_words(space, preset, tmp_path):
    options = {"space": space, "preset": preset}
    with pytest.warns(LexpectNotice, match="fog"):
        found = lexpect.space.neighbours(
            ["skya", "fog"], number=4, plot=tmp_path / "m.svg", **options
        )
    others = [word for word in space.words if word not in ("skya", "the")]
    best = lexpect.space.similarity("skya", others, **options).nlargest(4, "similarity")
    assert found.neighbour[:4].tolist() == best.word2.tolist()
    assert set(best.word2) <= set(TOPICS[1])
    assert found.similarity[:4].tolist() == pytest.approx(best.similarity.tolist(), abs=1e-5)
    assert np.isnan(found.similarity[4]) and "fewer than 25" in found.note[4]
    assert all(word in (tmp_path / "m.svg").read_text() for word in best.word2)


def test_associates_have_the_log_odds_ratio_of_their_table(space, counts):
    found = lexpect.space.associates("oaka", space=space, number=5)
    assert found.log_odds_ratio.is_monotonic_decreasing and set(found.associate) <= set(TOPICS[2])
    for row in found.itertuples():
        is_word, is_near = counts.index == "oaka", counts.columns == row.associate
        cells = [
            [counts.loc[i, j].sum().sum() for j in (is_near, ~is_near)] for i in (is_word, ~is_word)
        ]
        table = Table2x2(np.array(cells) + 0.5)
        assert row.log_odds_ratio == pytest.approx(table.log_oddsratio)
        assert row.standard_error == pytest.approx(table.log_oddsratio_se)


def test_learning_with_the_paper_preset_counts_windows_and_adds_experience(space, counts):
    passage = "skyc skya the ___s seaa @@ seab ___ seaa the oaka"
    seen = pd.Series({"skya": 1, "seaa": 2, "seab": 1}).reindex(counts.columns, fill_value=0)
    average = counts.loc["oakb"] / space.vocabulary.frequencies[space.words.index("oakb")]
    table = pd.DataFrame(
        {"passage": passage, "probe": "seac", "word": "oakb", "experience": [0, 7]}
    )
    result = lexpect.space.learn(table, space=space, preset="paper")
    expected = [1 - cosine(seen + n * average, counts.loc["seac"]) for n in (0, 7)]
    assert result.similarity.tolist() == pytest.approx(expected)
    assert result.exemplars.tolist() == [2, 2]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_experience_outweighs_the_passage_in_the_end(space, preset):
    options = {"space": space, "preset": preset}
    curve = [
        lexpect.space.learn(
            "seaa Oakb, seab", ["seac", "oakc"], word="oakb", experience=amount, **options
        ).similarity
        for amount in (0, 1e7)
    ]
    assert curve[0][0] > curve[0][1]
    known = lexpect.space.similarity("oakb", ["seac", "oakc"], **options).similarity
    assert curve[1].tolist() == pytest.approx(known.tolist(), abs=1e-4)


@pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
def test_rows_without_a_value_say_why(space):
    rows = [
        ("seaa", "seab", 0),
        ("the ___", "seab", 0),
        ("seaa ___", "", 0),
        ("seaa ___", "seab", 2),
    ]
    table = pd.DataFrame(rows, columns=["passage", "probe", "experience"])
    result = lexpect.space.learn(table, word="fog", space=space)
    assert result.similarity.isna().all()
    for note, part in zip(
        result.note, ("lacks", "no known word", "no letters", "earlier"), strict=True
    ):
        assert part in note


def test_bad_requests_are_refused(space):
    for call, message in (
        (lambda: lexpect.space.similarity("seaa", space=space), "Give both"),
        (lambda: lexpect.space.similarity(["a", "b"], ["a", "b", "c"]), "2 entries"),
        (lambda: lexpect.space.similarity("a", "b", space=space, rank=0), "rank"),
        (lambda: lexpect.space.learn("seaa seab", "seac", space=space), "___"),
        (lambda: lexpect.space.learn("seaa ___", "seac", experience=3, space=space), "--word"),
    ):
        with pytest.raises(LexpectError, match=message):
            call()


def test_the_command_line_reads_null_as_a_word(cli, tmp_path):
    (tmp_path / "pairs.csv").write_text("id;Word1;Word2\n007;null;NULL\n")
    done = cli("space", "similarity", "--file", "pairs.csv", "--preset", "paper")
    *kept, value, _ = done.stdout.splitlines()[1].split(",")
    assert kept == ["007", "null", "NULL"] and float(value) == pytest.approx(1)


@pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
def test_the_bundled_space_agrees_with_people(human_data):
    men = lexpect.space.similarity(lexpect.datasets.load("men"))
    assert men.similarity.notna().mean() > 0.99
    assert men.similarity.corr(men.rating, method="spearman") >= 0.74
    learned = lexpect.space.learn(lexpect.datasets.load("chimeras").query("sentences > 2"))
    by_item = learned.groupby(["sentences", "item"]).similarity.corr(learned.rating, "spearman")
    assert (by_item.groupby("sentences").mean() >= 0.37).all()
