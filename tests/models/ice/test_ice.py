import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import lexpect
from lexpect import LexpectError, LexpectNotice
from lexpect.data.files import writing
from lexpect.data.spaces.count_table import CountTable
from lexpect.data.spaces.space import Space
from lexpect.data.spaces.tokens import Tokeniser
from lexpect.data.spaces.vocabulary import Vocabulary
from lexpect.inference.results import fits
from lexpect.models.ice import gains, ice_model

WORDS = ["the", "doctor", "nurse", "of", "bread", "butter", "fire", "kettle", "ran", "was"]


def dense_ice(model, words):
    """The equations as the docs give them, on whole vectors."""
    null, settings = model.null_context, model.settings
    tokens, m, values = model.space.vocabulary.encode(words), null, []
    for vector, is_content in zip(model.vectors(tokens.ids), tokens.is_content, strict=True):
        p = np.bincount(vector.columns, vector.p, len(null))
        values.append(stats.entropy(p, m, base=2))
        if is_content:
            smoothed = (1 - settings.background) * p + settings.background * null
            m = settings.prior_weight * m + settings.sample_size * smoothed
            m = m / (settings.prior_weight + settings.sample_size)
    return values


def test_the_papers_example():
    words, frequencies = ["c1", "c2", "c3", "hermetically", "sealed"], [150, 120, 50, 25, 25]
    vocabulary = Vocabulary(
        Tokeniser(None, False, frozenset()), words, np.array(frequencies), {}, 370
    )
    counts = sparse.csr_array([[1, 1, 1]] * 3 + [[14, 1, 10], [55, 4, 41]])
    space = Space(vocabulary, np.arange(3), CountTable.pack(counts), 5, 25)
    result = lexpect.ice("hermetically sealed", space=space, prior_weight=320, sample_size=25)
    assert round(result.ice_bits[1], 3) == 0.498


@given(
    words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=12),
    preset=st.sampled_from(["default", "paper"]),
    sample_size=st.sampled_from([0, 9, 500, 1e5]),
)
def test_ice_equals_the_dense_equations(words, preset, sample_size):
    model = ice_model(preset=preset, sample_size=sample_size)
    read = model.read(words * 2, np.array([0, 1, 2]) * len(words))
    assert read.ice[0] == pytest.approx(dense_ice(model, words) * 2, abs=1e-9)


def test_long_text_is_compiled_and_rescaled_without_changing_values():
    words = np.random.default_rng(0).choice(WORDS, 3000).tolist()
    model = ice_model(preset="paper", prior_weight=1, sample_size=1)
    result = lexpect.ice([" ".join(words)] * 2, preset="paper", prior_weight=1, sample_size=1)
    assert result.ice_bits.tolist() == pytest.approx(dense_ice(model, words) * 2, abs=1e-9)
    assert np.isfinite(lexpect.ice("fire " * 9000 + "nurse", sample_size=1e30).ice_bits).all()


def test_a_long_text_read_in_parts_equals_one_read_whole(monkeypatch):
    model, starts = ice_model(), np.array([0, 100, 2500])
    words = np.random.default_rng(0).choice(WORDS, 2500).tolist()
    whole = model.read(words, starts, [0.02, 0.5]).ice
    monkeypatch.setattr(gains, "_TOKENS_A_TASK", 700)
    assert model.read(words, starts, [0.02, 0.5]).ice == pytest.approx(whole, abs=1e-12)


def test_the_paper_preset_reads_raw_counts_of_500_context_words():
    space = lexpect.space.load()
    doctor, nurse = space.counts.rows([space.words.index(w) for w in ("doctor", "nurse")])[:, :500]
    null = space.vocabulary.frequencies[space.context_ids[:500]]
    m = 3800 * null / null.sum() + 500 * doctor / doctor.sum()
    row = lexpect.ice("doctors nurse", preset="paper").iloc[1]
    assert row.ice_bits == pytest.approx(stats.entropy(nurse, m, base=2))
    assert row.distinctiveness_bits == pytest.approx(stats.entropy(nurse, null, base=2))


def test_a_word_enters_its_own_default_vector():
    model = ice_model()
    for word, share in (("sealed", model.settings.own_weight), ("the", 0)):
        row = model.space.row_of(word)[0]
        ids, counts = next(model.space.associates.cells([row]))
        counts = counts**model.settings.count_power
        expected = np.bincount(ids, (1 - share) * counts / counts.sum(), len(model.null_context))
        expected[row] += share
        assert np.bincount(*next(model.vectors(np.array([row]))), len(expected)) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_table_of_single_primes_equals_reading_each_pair(preset):
    model, words = ice_model(preset=preset), ["doctor", "nurse", "bread"]
    ids = model.space.vocabulary.encode(words).ids
    pairs = pd.DataFrame([(t, p) for t in words for p in words], columns=["target", "prime"])
    expected = lexpect.ice(pairs, preset=preset).context_gain_bits.tolist()
    assert model.single_prime_gains(ids, ids).ravel() == pytest.approx(expected)


def test_the_four_shapes_agree_and_keep_their_rows():
    sentence = "The doctor called a nurse."
    words = sentence.split()
    expected = lexpect.ice(sentence).ice_bits.to_numpy()
    order = np.array([4, 0, 2, 1, 3])
    tables = [
        {"sentence": sentence, "position": order + 1},
        {"context": [" ".join(words[:i]) for i in order], "target": [words[i] for i in order]},
        {"word": [words[i] for i in order], "position": order + 1},
    ]
    for columns in tables:
        table = pd.DataFrame(columns | {"ice_bits": "mine"})
        result = lexpect.ice(table)
        pd.testing.assert_frame_equal(result[table.columns], table)
        assert result.lexpect_ice_bits.tolist() == pytest.approx(expected[order])
    assert lexpect.ice("The doctor called").ice_bits.tolist() == expected[:3].tolist()


def test_only_known_content_words_change_the_expectation():
    with pytest.warns(LexpectNotice, match="1 word without a vector: blorft"):
        result = lexpect.ice(["DOCTOR nurse", "doctor of the blorft -- nurse", "fire back nurse"])
    assert result.ice_bits[1] == result.ice_bits[7] < result.ice_bits[10]
    assert result.ice_bits.isna().tolist() == (result.note != "").tolist()
    assert "fewer than 25" in result.note[5]
    assert result.is_content[8:].all()


def test_an_unknown_prime_is_noticed_and_an_unknown_text_gives_no_values():
    with pytest.warns(LexpectNotice, match="blorft"):
        result = lexpect.ice(pd.DataFrame({"prime": ["blorft"], "target": ["nurse"]}))
        assert lexpect.ice("blorft").ice_bits.isna().all()
    assert result.context_gain_bits[0] == 0


def test_a_fit_gives_the_interval_of_ice_over_its_draws(monkeypatch, tmp_path):
    draws = np.random.default_rng(0).beta(6, 14, 600)
    settings = {"space": None, "preset": "paper", "dimensions": None, "caveat": "Not converged."}
    monkeypatch.setattr(fits, "read_update_weights", lambda source: (draws, settings))
    words = ["doctor", "bread", "nurse", "butter"]
    with pytest.warns(LexpectNotice, match="Not converged"):
        result = lexpect.ice(" ".join(words), fit="fit.nc", plot=tmp_path / "p.png")
    each = ice_model(preset="paper").read(words, np.array([0, 4]), draws).ice
    found = result[["ice_bits_lower", "ice_bits", "ice_bits_upper"]].to_numpy().T
    assert found == pytest.approx(np.quantile(each, [0.025, 0.5, 0.975], axis=0), abs=2e-3)
    with pytest.raises(LexpectError, match="sets --prior-weight"):
        lexpect.ice("nurse", fit="fit.nc", sample_size=3)


@pytest.mark.parametrize(
    "options",
    [{"prior_weight": 0}, {"sample_size": np.nan}, {"dimensions": 10**5}, {"preset": "best"}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(LexpectError):
        lexpect.ice("nurse", **options)


def test_a_book_on_one_line_is_refused_with_the_way_to_read_it():
    with pytest.raises(LexpectError, match="a word a row"):
        lexpect.ice("nurse " * 50_000)


@pytest.mark.parametrize("rows", [3, 50])
def test_plots_of_targets_keep_text_as_text(tmp_path, rows):
    table = pd.DataFrame({"context": [f"$doctor_{i}$" for i in range(rows)], "target": "nurse"})
    lexpect.ice(table, plot=tmp_path / "p.svg")
    shown = "$doctor_1$ → nurse" if rows == 3 else "50 targets"
    assert shown in (tmp_path / "p.svg").read_text(encoding="utf-8")


def test_the_command_line_equals_python(cli):
    done = cli("ice", "doctor nurse", "--prior-weight", 100, "--sample-size", 50)
    expected = lexpect.ice("doctor nurse", prior_weight=100, sample_size=50).ice_bits
    assert pd.read_csv(io.StringIO(done.stdout)).ice_bits.tolist() == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
@pytest.mark.parametrize(("preset", "least_r"), [("default", 0.2), ("paper", 0.1)])
def test_related_primes_lower_ice_in_the_semantic_priming_project(human_data, preset, least_r):
    path = human_data / "spp" / "spp_ldt_prime.xlsx"
    related, unrelated = (
        lexpect.ice(file=path, columns={"prime": name}, preset=preset)
        for name in ("prime_1st_assoc", "prime_1st_unrelated")
    )
    effect = unrelated.ice_bits - related.ice_bits
    assert effect.notna().mean() >= 0.97
    assert stats.ttest_1samp(effect.dropna(), 0).statistic > 20
    assert effect.corr(related.first_priming_overall.astype(float)) > least_r


def test_a_long_sentence_is_shared_by_its_rows_and_written_in_slices(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_CHARACTERS_A_WRITE", 100_000)
    story = " ".join(WORDS * 40)
    for name, read in (("long.csv", pd.read_csv), ("long.parquet", pd.read_parquet)):
        result = lexpect.ice(pd.DataFrame({"sentence": [story]}), output=tmp_path / name)
        written = read(tmp_path / name)
        assert written.sentence.tolist() == [story] * 400
        assert written.ice_bits.tolist() == pytest.approx(result.ice_bits.tolist())
    assert result.sentence[0] is result.sentence[399]
