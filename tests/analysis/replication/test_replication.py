import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lexpect
from lexpect.analysis.replication.report import STUDIES
from lexpect.analysis.replication.two_primes import unscaled_ice
from lexpect.models.ice import ice_model

EXAMPLES = Path(__file__).parents[3] / "examples"
PAIRS = pd.read_csv(EXAMPLES / "related_pairs.csv")
PASSAGES = pd.read_csv(EXAMPLES / "rare_word_passages.csv")
TRIPLES = pd.DataFrame(
    [
        ("ship", "sail", "harbour", "onion", "violin", "category"),
        ("fruit", "apple", "peach", "rifle", "judge", "category"),
        ("army", "soldier", "troop", "butter", "poem", "category"),
        ("bat", "baseball", "cave", "sermon", "wheat", "homograph"),
        ("court", "judge", "tennis", "peach", "cave", "homograph"),
        ("bank", "loan", "river", "violin", "sermon", "homograph"),
    ],
    columns=["target", "related1", "related2", "unrelated1", "unrelated2", "type"],
)
CONTEXTS = pd.DataFrame(
    [
        (target, constraint, context)
        for target, high in {
            "water": "The thirsty runner drank some",
            "school": "The teacher led her pupils into the",
            "money": "The bank would lend him no more",
            "anchor": "In the harbour the sailors dropped the",
            "violin": "In the orchestra she played the",
            "oven": "He baked the bread in the",
        }.items()
        for constraint, context in (("high", high), ("low", "Nobody had mentioned the"))
    ],
    columns=["target", "constraint", "context"],
)
LIST_NAME = "<b>kin</b> $1$"


@pytest.fixture(autouse=True, scope="module")
def no_published_data(tmp_path_factory):
    """An empty LEXPECT_DATA also means that nothing is downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEXPECT_DATA", str(tmp_path_factory.mktemp("empty")))
        yield


@pytest.fixture(scope="module")
def folder(no_published_data, tmp_path_factory):
    """Every study, run on our own stimuli."""
    folder = tmp_path_factory.mktemp("replication") / "out"
    pairs = PAIRS.replace("coordinate", LIST_NAME)
    lexpect.replicate(
        study=[name for name in STUDIES if name != "reanalysis"],
        output=folder,
        pairs=pairs,
        triples=TRIPLES,
        contexts=CONTEXTS,
        rare_words=PASSAGES,
    )
    return folder


def table(folder, name, settings):
    return pd.read_csv(folder / f"{name}.csv").query("settings == @settings")


def finding(findings, start):
    (row,) = findings[findings["claim"].str.startswith(start)].itertuples()
    return row


def ice(contexts, targets, preset, **settings):
    rows = pd.DataFrame({"context": np.asarray(contexts), "target": np.asarray(targets)})
    return lexpect.ice(rows, preset=preset, **settings)["ice_bits"].to_numpy()


def repaired_effects(preset, **settings):
    crossed = PAIRS.merge(PAIRS, on="relation", suffixes=("_own", "")).drop(columns="target")
    crossed["bits"] = ice(crossed["prime"], crossed["target_own"], preset, **settings)
    means = crossed.groupby([crossed["prime"] == crossed["prime_own"], "target_own"])["bits"].mean()
    return means[False] - means[True]


BOTH = pytest.mark.parametrize("preset", ["paper", "default"])


@BOTH
def test_priming_equals_ice_on_every_repairing(folder, preset):
    expected = repaired_effects(preset)
    items = table(folder, "priming_items", preset)
    assert items["effect"].tolist() == pytest.approx(expected[items["target"]].tolist())
    found = finding(table(folder, "findings", preset), "Related primes lower ICE")
    interval = stats.ttest_1samp(expected, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(interval))
    assert found.verdict == "holds"


@BOTH
def test_sensitivity_equals_ice_with_those_parameters(folder, preset):
    effects = table(folder, "sensitivity_effects", preset)
    point = effects.query("prior_weight == 1500 and sample_size == 5000").set_index("simulation")
    expected = repaired_effects(preset, prior_weight=1500, sample_size=5000).mean()
    assert point.loc["1: priming", "value"] == pytest.approx(expected)


@BOTH
def test_two_primes_are_read_in_both_orders(folder, preset):
    items = table(folder, "two-primes_items", preset).set_index("order")
    for order, (first, second) in {"as given": "12", "reversed": "21"}.items():
        contexts = TRIPLES[f"related{first}"] + " " + TRIPLES[f"unrelated{second}"]
        expected = ice(contexts, TRIPLES["target"], preset)
        assert items.loc[order, "RU"].tolist() == pytest.approx(expected)
    findings = table(folder, "findings", preset)
    assert finding(findings, "No effect of target type").detail.startswith("F(1, 4)")
    gains = items.loc["as given", ["RR", "RU", "UR"]].mean() - items.loc["as given", "UU"].mean()
    assert finding(findings, "Additivity").ours == pytest.approx(gains["RR"] / gains[1:].sum())


def test_a_growing_prior_weight_pools_the_two_primes():
    """After the same prime twice, it equals one prime with twice the sample."""
    model = ice_model(preset="paper")
    doubled = 2 * model.settings.sample_size
    expected = ice(TRIPLES["related1"], TRIPLES["target"], "paper", sample_size=doubled)
    assert unscaled_ice(model, TRIPLES, "related1", "related1") == pytest.approx(expected)


@BOTH
def test_contexts_are_cut_to_their_last_content_word(folder, preset):
    items = table(folder, "constraint_items", preset).set_index(["context", "item"])
    expected = ice(["He baked the bread in the", "bread"], ["oven"] * 2, preset)
    assert items.xs("oven", level="item")["high"].tolist() == pytest.approx(expected)
    frequent = items.loc["whole"].query("frequency == 'high'").index
    assert set(frequent) == {"water", "school", "money"}


@BOTH
def test_learning_equals_the_learn_command(folder, preset):
    items = table(folder, "learning_items", preset).query("earlier_exemplars == 5")
    rows = PASSAGES.rename(columns={"passage_a": "passage", "meaning_b": "probe"})
    expected = lexpect.space.learn(rows, experience=5, preset=preset)["similarity"]
    assert items["context_a_meaning_b"].tolist() == pytest.approx(expected.tolist())
    curve = table(folder, "learning_consistency", preset)["value"]
    assert curve.iloc[0] > curve.iloc[-1] > 0


def test_the_papers_inputs_are_not_called_replications(folder):
    findings = table(folder, "findings", "paper")
    assert round(finding(findings, "ICE of sealed").ours, 3) == 0.498
    for claim in ("Table 1: P(past", "Figure 6: found stays", "Figure 7: witness examined stays"):
        assert finding(findings, claim).verdict == "by construction"
    ratio = finding(findings, "Figure 7: the ratio is higher").ours
    assert ratio == pytest.approx((0.642 / 0.358) / (0.18 / 0.82), rel=0.02)
    assert "by construction" not in set(table(folder, "findings", "default")["verdict"])


@BOTH
def test_the_ratio_for_raced_is_the_parsers(folder, preset):
    raced = finding(table(folder, "findings", preset), "Figure 6: raced passes")
    expected = lexpect.parse("The horse raced", preset=preset)["mv_rr_ratio"].iloc[-1]
    assert raced.ours == pytest.approx(expected)
    assert "387" in raced.published
    assert preset == "paper" or raced.low < raced.ours < raced.high


def test_the_page_shows_every_verdict_and_keeps_users_text(folder, open_page):
    page, findings = open_page(folder / "report.html"), pd.read_csv(folder / "findings.csv")
    shown = page.locator(".claims .tag").all_inner_texts()
    assert sorted(shown) == sorted(findings["verdict"])
    assert LIST_NAME in page.locator("#priming").inner_text()
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == 11 and min(widths) > 0


def test_each_failure_has_its_reason_and_nothing_else_has_one(folder):
    findings = pd.read_csv(folder / "findings.csv")
    assert findings["reason"].notna().equals(findings["verdict"] == "fails")
    assert findings["reason"].notna().any()
    reversed_order = findings[findings["claim"].str.contains("order reversed")]
    assert set(reversed_order["verdict"]) == {"not in the paper"}


@pytest.mark.parametrize(("width", "media"), [(375, "screen"), (680, "print")])
def test_the_page_loses_no_column_on_a_phone_or_on_paper(folder, open_page, width, media):
    page = open_page(folder / "report.html")
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(media=media)
    edges = page.locator(".claims td").evaluate_all(
        "all => all.map(cell => cell.getBoundingClientRect().right)"
    )
    assert max(edges) <= width
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_unrelated_pairs_fail_to_replicate():
    shuffled = pd.DataFrame({"prime": np.roll(PAIRS["prime"], 3), "target": PAIRS["target"]})
    assert set(lexpect.replicate(study="priming", pairs=shuffled)["verdict"]) == {"fails"}


def test_studies_without_data_are_listed_with_how_to_get_them(cli, tmp_path):
    (tmp_path / "few.csv").write_text("cue,target\nblorft,zzyx\nwet,dry\n")
    studies = ["--study", "priming", "--study", "constraint", "--study", "examples"]
    result = cli("replicate", *studies, "--pairs", "few.csv", "--column", "prime=cue")
    assert result.returncode == 0, result.stderr
    findings = pd.read_csv(io.StringIO(result.stdout)).groupby("study").first()
    assert findings["verdict"].to_dict() == {
        "constraint": "not run",
        "examples": "holds",
        "priming": "not run",
    }
    assert "of the 2 pairs" in findings.loc["priming", "detail"]
    assert "brothers_2021.tsv" in (tmp_path / "replication.html").read_text("utf-8")
    assert (tmp_path / "replication_tables" / "findings.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"study": "simulation4"}, "no study 'simulation4'"),
        ({"output": "report.pdf"}, "give a .html file or a folder"),
        ({"output": "absent/report.html"}, "does not exist"),
        ({"seed": -1}, "seed"),
        ({"columns": {"cue": "prime"}}, "cue"),
        ({"triples": PAIRS}, "needs a column 'related1'"),
        ({"pairs": PAIRS.replace("rich", "")}, "row 2: 'prime' is empty"),
        ({"contexts": CONTEXTS.replace("low", "LC")}, "row 2: 'constraint' must be high"),
        ({"contexts": CONTEXTS.replace("oven", "water")}, "row 11: 'constraint' repeats"),
        ({"rare_words": PASSAGES.drop(columns="passage_b")}, "or neither"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(lexpect.LexpectError, match=message):
        lexpect.replicate(**{"output": "report.html"} | options)
    assert not list(tmp_path.iterdir())


def test_a_named_corpus_is_counted_with_20_000_context_words(tmp_path):
    """Each made-up meaning has its own neighbours, and the rare words have both meanings'."""
    random = np.random.default_rng(0)
    fillers = ["zq" + "".join(chr(97 + int(d)) for d in str(n)) + "x" for n in range(21_000)]
    lines, rows = [" ".join(fillers)] * 3, []
    for number, word in enumerate(["skiff", "flagon", "dirge"]):
        meanings = [f"{word}{side}x" for side in "ab"]
        cues = np.reshape(fillers[20 * number :][:20], (2, 10))
        for name, pool in zip([*meanings, word], [*cues, cues.ravel()], strict=True):
            lines += [" ".join([name, *random.choice(pool, 4)]) for _ in range(30)]
        rows.append([word, *meanings, *(" ".join([*each[:3], "___", *each[3:6]]) for each in cues)])
    (tmp_path / "corpus.txt").write_text("\n\n".join(lines))
    words = pd.DataFrame(rows, columns=PASSAGES.columns)
    findings = lexpect.replicate(
        study="learning", corpus=tmp_path / "corpus.txt", rare_words=words, output=tmp_path
    )
    assert finding(findings, "Nonce words: context by meaning").verdict == "holds"
    assert "by 20,000 context words" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_learning_runs_out_of_the_box():
    findings = lexpect.replicate(study="learning")
    central = findings[findings["claim"].str.contains("Figure 3|context by meaning")]
    assert central["verdict"].tolist() == ["holds"] * 10
