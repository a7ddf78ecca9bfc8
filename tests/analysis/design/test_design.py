from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect import LexpectError
from lexpect.analysis.design.candidates import candidates_of
from lexpect.analysis.design.prime_choice import PrimeSearch

TARGETS = ["nurse", "butter", "cat", "king", "winter", "piano", "river", "knife"]
pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


@pytest.fixture(scope="module")
def norms():
    space = lexpect.space.load()
    words = space.context_words[300:1200]
    return pd.DataFrame(
        {"Word": words, "valence": np.random.default_rng(0).normal(size=len(words))}
    )


def search(gains, lengths, tolerance=0.0, min_effect=0.0):
    gains = np.array(gains, float)
    targets, candidates = (
        [f"{kind}{i}" for i in range(n)] for kind, n in zip("tc", gains.shape, strict=True)
    )
    features = {"length": np.array(lengths, float)}
    return PrimeSearch(
        targets, candidates, gains, gains < np.inf, features, {"length": tolerance}, min_effect
    )


@pytest.mark.parametrize("seed", range(5))
def test_related_primes_have_the_largest_total_gain_of_any_assignment(seed):
    gains = np.random.default_rng(seed).random((3, 14)) + np.repeat([1, 0], [5, 9])
    related = search(gains, np.ones(14)).solve(1).related[:, 0]
    best = max(gains[range(3), chosen].sum() for chosen in permutations(range(14), 3))
    assert gains[range(3), related].sum() == pytest.approx(best)


def test_a_strong_prime_without_a_match_gives_way_to_a_weaker_one():
    choice = search([[9, 8, 7, 0, 0, 0]], [3, 3, 5, 5, 7, 7]).solve(1)
    assert (choice.related.item(), choice.unrelated.item()) == (2, 3)


def test_a_word_of_like_meaning_is_never_the_unrelated_prime():
    problem = search([[9, -1, 0]], [3, 3, 3])
    assert problem.solve(1).unrelated.item() == 1
    problem.is_unlike[0, 1] = False
    assert problem.solve(1).unrelated.item() == 2


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (search([[9, 8, 0, 0]], [3, 3, 6, 6], 1), "within 1 of 'c0' on length"),
        (search([[9, 0, 0]], [3, 6, 6], 1), "within 1 of 'c0' on length"),
        (search([[2, 0, 0]], [3, 3, 3], 0, 5), "best gives 2. Lower --min-effect"),
        (search([[9, 0, 0, 0], [9, 0, 0, 0]], [3] * 4), "primes are all in use"),
        (search([[9, 0, 0, 0, 0], [0, 9, 0, 0, 0]], [3, 3, 3, 7, 7]), "match .* is in use"),
        (search([[1, 0, 0], [0, 1, 0]], [3] * 3), "needs 4 primes"),
    ],
)
def test_a_failure_names_its_constraint(problem, message):
    with pytest.raises(LexpectError, match=message):
        problem.solve(1)


@pytest.mark.parametrize("primes", [1, 2])
def test_lists_are_counterbalanced_matched_and_reuse_no_word(norms, primes):
    table = pd.DataFrame({"target": TARGETS, "set": list("aabbccdd")})
    options = {"norms": norms, "match": "valence", "tolerance": {"valence": 0.4}}
    trials = lexpect.design(table, primes=primes, min_effect=0.05, exclude=["queen"], **options)
    assert (pd.crosstab(trials.target, trials.list) == 1).all(axis=None)
    assert (pd.crosstab(trials.target, trials.condition) == 1).all(axis=None)
    assert (pd.crosstab(trials.list, trials.condition) == 8 / 2**primes).all(axis=None)
    assert set(zip(trials.target, trials.set, strict=True)) == set(table.itertuples(False, None))
    assert trials.ice_bits.tolist() == pytest.approx(
        lexpect.ice(trials[["prime", "target"]]).ice_bits
    )

    sides = [
        trials[trials.condition == name].sort_values("item")
        for name in (("related", "unrelated") if primes == 1 else ("RR", "UU"))
    ]
    assert (sides[1].ice_bits.to_numpy() - sides[0].ice_bits >= 0.05).all()
    related, unrelated = (lexpect.ice(" ".join(side.prime)) for side in sides)
    used = [*related.lemma, *unrelated.lemma, *TARGETS, "queen"]
    assert len(set(used)) == len(used)
    valence = norms.set_index("Word").valence
    balance = pd.DataFrame(trials.attrs["balance"]).set_index("variable")
    for name, tolerance in {"log_frequency": 0.3, "length": 1, "valence": 0.4}.items():
        a, b = (s.assign(valence=s.word.map(valence))[name] for s in (related, unrelated))
        assert balance.largest_gap[name] == pytest.approx((a - b).abs().max())
        assert balance.largest_gap[name] <= tolerance + 1e-9
        assert balance.related_mean[name] == pytest.approx(a.mean())


def test_names_are_no_candidates_but_nouns_that_are_also_names_are():
    words = set(candidates_of(lexpect.space.load(), None, {}, 3.5, []).words)
    assert {"queen", "star", "hospital"} <= words
    assert not {"timothy", "macintosh", "spanish"} & words


def test_scraps_and_taboo_words_are_no_candidates():
    space, rude = lexpect.space.load(), ["shit", "Fucking", "whores"]
    words = set(candidates_of(space, None, {}, 3.0, []).words)
    assert not {"khz", "facto", "aww", "ugh", "der", "tatter", "million", "shit", "rape"} & words
    assert candidates_of(space, [*rude, "table"], {}, 0, []).words == ["table"]
    assert len(candidates_of(space, [*rude, "table"], {}, 0, [], taboo=True).words) == 4


def test_a_control_has_its_primes_part_of_speech():
    pool = candidates_of(lexpect.space.load(), ["doctor", "eat", "green", "softly"], {}, 3, [])
    parts = dict(zip(pool.words, pool.parts_of_speech, strict=True))
    assert parts == {"doctor": "noun", "eat": "verb", "green": "adjective", "softly": "adverb"}
    trials = lexpect.design([*TARGETS, "loudly", "sternly", "bitter", "teeth"])
    assert (trials.groupby("item").prime_part_of_speech.nunique() == 1).all()
    assert trials.prime_part_of_speech.nunique() > 1
    problem = replace(search([[9, 0, 0]], [3] * 3), parts_of_speech=np.array(["a", "b", "b"]))
    with pytest.raises(LexpectError, match="--any-part-of-speech"):
        problem.solve(1)


def test_german_nouns_keep_their_capitals(tmp_path):
    (tmp_path / "text.txt").write_text(
        "Der Hund läuft schnell in das Haus im Garten. " * 9, "utf-8"
    )
    space = lexpect.space.build(tmp_path, language="de", min_count=1, held_out=0)
    words = set(candidates_of(space, None, {}, 0, []).words)
    assert {"Hund", "Haus", "Garten", "laufen", "schnell"} <= words


@pytest.mark.parametrize("primes", [1, 2])
def test_with_re_paired_controls_every_list_has_every_prime_once(primes):
    trials = lexpect.design(TARGETS, primes=primes, controls="re-paired", min_effect=0.1)
    shown = [sorted(" ".join(rows.prime).split()) for _, rows in trials.groupby("list")]
    assert all(words == shown[0] for words in shown) and len(set(shown[0])) == 8 * primes
    assert (pd.crosstab(trials.target, trials.condition) == 1).all(axis=None)
    assert trials[~trials.condition.isin(["unrelated", "UU"])].predicted_effect_bits.min() > 0.05
    assert pd.DataFrame(trials.attrs["balance"]).cohens_d.abs().max() < 1e-9


def test_a_target_without_a_vector_gets_a_note_and_leaves_the_rest_as_they_were():
    trials = lexpect.design(["blorft", *TARGETS])
    assert trials.target.iloc[-1] == "blorft" and "seen fewer" in trials.note.iloc[-1]
    assert trials[["list", "prime"]].iloc[-1].isna().all()
    assert trials.prime[:-1].tolist() == lexpect.design(TARGETS).prime.tolist()
    meanings = pd.DataFrame({"meaning1": ["blorft", "river"], "meaning2": ["urn", "road"]})
    assert lexpect.design(meanings, cues=1).meaning1.tolist() == ["river", "river", "blorft"]


def test_the_command_writes_lists_and_balance_from_the_spaces_own_words(cli, tmp_path):
    (tmp_path / "targets.txt").write_text("\n".join(TARGETS))
    done = cli("design", "--file", "targets.txt", "-o", "lists.csv", "--balance", "balance.csv")
    assert "log_frequency" in done.stderr
    related = pd.read_csv(tmp_path / "lists.csv").query("condition == 'related'")
    assert related.predicted_effect_bits.min() > 0.5
    assert not any(row.prime.startswith(row.target[:4]) for row in related.itertuples())
    assert pd.read_csv(tmp_path / "balance.csv").cohens_d.abs().max() < 0.2


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_cues_push_a_new_word_towards_their_own_meaning(preset):
    cues = lexpect.design(["river", "road"], cues=4, preset=preset)
    assert cues.cue.is_unique and cues.meaning.tolist() == ["river"] * 4 + ["road"] * 4
    for row in cues.itertuples():
        meanings = sorted(["river", "road"], key=row.meaning.__ne__)
        own, other = lexpect.space.learn(f"{row.cue} ___", meanings, preset=preset).similarity
        assert 0 < row.push == pytest.approx(own - other)


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        (["blorft"], {}, "blorft"),
        (["cat", "dog"], {"controls": "re-paired"}, "4 targets or more"),
        (["cat"], {"controls": "swapped"}, "matched or re-paired"),
        (["cat", "Cats"], {}, "one word"),
        (["cat"], {"primes": 3}, "primes"),
        (["cat"], {"match": "valence"}, "--norms"),
        (["cat"], {"norms": ["dog", "sun"], "tolerance": {"age": 1}}, "Nothing called 'age'"),
        (["cat"], {"cues": 3}, "both meaning1 and meaning2"),
        (["cat", "dog"], {"cues": 3, "norms": ["sun"], "preset": "paper"}, "Lower --cues"),
    ],
)
def test_bad_requests_are_refused(targets, options, message):
    with pytest.raises(LexpectError, match=message):
        lexpect.design(targets, **options)
