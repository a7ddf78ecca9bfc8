"""`--lm`: surprisal against transformers used plainly, and the source against pgmpy."""

import math
import sys

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect.inference.reading.language_model import LanguageModel, _load

NAME = "distilbert/distilgpt2"
HORSE = "The horse raced past the barn fell."
pytestmark = [pytest.mark.lm, pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")]


@pytest.fixture(scope="module")
def plain():
    """The model and its tokeniser."""
    pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(NAME)
        return model, transformers.AutoTokenizer.from_pretrained(NAME)
    except OSError:
        pytest.skip(f"{NAME} cannot be downloaded")


def bits_of(plain, text):
    """-log2 P(the text, and then a space)."""
    import torch

    model, tokenizer = plain
    tokens = [tokenizer.bos_token_id, *tokenizer.encode(text)]
    with torch.no_grad():
        logs = model(torch.tensor([tokens])).logits[0].double().log_softmax(-1)
    spaced = [i for token, i in tokenizer.get_vocab().items() if token[0] == "Ġ"]
    total = logs[range(len(tokens) - 1), tokens[1:]].sum() + logs[-1, spaced].logsumexp(0)
    return -total.item() / math.log(2)


def test_a_words_surprisal_is_what_it_adds_to_the_text(plain):
    text = "The café's “yodeller” left. Nobody minded"
    words = text.split()
    totals = [bits_of(plain, " ".join(words[: i + 1])) for i in range(len(words))]
    result = lexpect.parse(text, lm=NAME)
    np.testing.assert_allclose(result["lm_surprisal_bits"].cumsum(), totals, atol=2e-3)


def test_every_table_shape_gets_the_same_bits(plain):
    words = HORSE.split()
    bits = lexpect.parse(HORSE, lm=NAME)["lm_surprisal_bits"].to_numpy()
    regions = {"item": 1, "condition": "a", "region1": ["The horse"], "region2": "raced past"}
    for table, by, expected in [
        ({"word": words[::-1], "position": range(7, 0, -1)}, "word", bits[::-1]),
        ({"sentence": HORSE, "position": [7, 3, 9]}, "word", [bits[6], bits[2], np.nan]),
        ({"context": ["The horse raced"], "target": "past the"}, "word", [bits[3:5].sum()]),
        ({"sentence": ["The horse | raced/"]}, "word", bits[:3]),
        ({"sentence": ["", "|"]}, "word", [np.nan, np.nan]),
        (regions, "region", [bits[:2].sum(), bits[2:4].sum()]),
        ({"sentence": [HORSE]}, "sentence", [bits.sum()]),
    ]:
        result = lexpect.parse(pd.DataFrame(table), by=by, lm=NAME)
        np.testing.assert_allclose(result["lm_surprisal_bits"], expected, atol=1e-3)


def test_a_text_longer_than_the_window_keeps_half_a_window_of_context(plain):
    import torch

    model, tokenizer = plain
    short = LanguageModel(model, tokenizer)
    short.window = 8
    text = "The old man and the sea is a book that many of us read in school last year"
    words = text.split()
    (bits,) = short.surprisals([tuple(words)])
    tokens = [tokenizer.bos_token_id, *tokenizer.encode(text)]
    assert len(tokens) == len(words) + 1
    spaced = [i for token, i in tokenizer.get_vocab().items() if token[0] == "Ġ"]

    def after(last, scored):
        """The next token's log probabilities, in the window that scores this token."""
        start = max(scored // 4 - 1, 0) * 4
        with torch.no_grad():
            return model(torch.tensor([tokens[start : last + 1]])).logits[0, -1].log_softmax(-1)

    for word in range(2, len(tokens)):
        before, now = after(word - 1, word), after(word, word)
        nats = before[tokens[word]] - before[spaced].logsumexp(0) + now[spaced].logsumexp(0)
        assert bits[word - 1] == pytest.approx(-nats.item() / math.log(2), abs=2e-3)


@pytest.mark.parametrize(
    ("sentence", "label", "wordings"),
    [
        (HORSE, "MV/RR", {"MV": "The horse had raced", "RR": "The horse that had been raced"}),
        ("The judge heard the case was", "NP/S", {"S": "The judge heard that"}),
    ],
)
def test_the_source_is_the_likelihood_ratio_in_the_network(plain, sentence, label, wordings):
    from pgmpy.inference import VariableElimination

    words, options = sentence.split(), {"lm": NAME, "inhibition": {"lm": 0.1}}
    key, names = label.lower().replace("/", "_"), label.split("/")
    network = lexpect.network(" ".join(words[:5]), ambiguity=label, **options)
    assert network.get_cpds(names[1]).inhibition[f"LM_{names[1]}"] == 0.1
    bits = []
    for name, frame in zip(names, ("main_transitive", "main_bare_clause"), strict=True):
        opening = wordings.get(name, " ".join(words[:3]))
        shorter, longer = (bits_of(plain, " ".join([opening, *words[3:n]])) for n in (4, 5))
        state = {f"Frame_{name}": "relative_passive" if name == "RR" else frame}
        support = network.get_cpds(f"LM_{name}").get_value(**{f"LM_{name}": "yes"}, **state)
        bits.append(longer - shorter + math.log2(support))
    assert bits[0] == pytest.approx(bits[1], abs=2e-3)
    query = VariableElimination(network).query(["Reading"], {"Supported": "yes"}).values
    row = lexpect.parse(sentence, **options).iloc[4]
    assert row[f"{key}_ratio"] == pytest.approx(query[0] / query[1], rel=1e-9)
    parts = row.filter(regex=f"^{key}_[a-z]+_bits$")
    assert len(parts) == 4 and parts.sum() == pytest.approx(row[f"{key}_log2_ratio"])


def test_it_moves_the_readings_and_leaves_the_predictors_of_reading_times(plain):
    sentences = [HORSE, "While the tenant cooked the rice fell."]
    without, result = lexpect.parse(sentences), lexpect.parse(sentences, lm=NAME)
    assert result["mv_rr_lm_change_bits"][6] < -2 and result["np_z_lm_change_bits"].iloc[-1] < -2
    same = ["surprisal_bits", "p_reanalysis", "reanalysis_ms"]
    pd.testing.assert_frame_equal(result[same], without[same], rtol=1e-9)
    off = lexpect.parse(sentences, lm=NAME, inhibition={"lm": 1})
    pd.testing.assert_frame_equal(off[without.columns], without, rtol=1e-9)


def test_no_row_looks_ahead_and_the_reader_agrees(plain):
    text = "It rained. The guest served the soup complained."
    whole, reader = lexpect.parse(text, lm=NAME, draws=20), lexpect.Reader(lm=NAME, draws=20)
    _load.cache_clear()  # so that nothing is recalled
    for word in text.split():
        reader.read(word)
    rows = reader.table()
    pd.testing.assert_frame_equal(
        rows, whole[rows.columns], check_dtype=False, atol=1e-3, rtol=1e-3
    )
    without = lexpect.parse(text, draws=20)
    shift = np.log2(whole["mv_rr_ratio_low"] / without["mv_rr_ratio_low"])
    np.testing.assert_allclose(shift, whole["mv_rr_lm_bits"], atol=1e-6)


def test_pickled_weights_a_models_own_code_and_a_masked_model_are_refused(plain, tmp_path):
    import torch
    from transformers import BertConfig, BertForMaskedLM

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    masked = BertForMaskedLM(BertConfig(**sizes, intermediate_size=8, initializer_range=0.3))
    masked.save_pretrained(tmp_path / "masked")
    plain[0].config.save_pretrained(tmp_path / "pickled")
    torch.save({}, tmp_path / "pickled" / "pytorch_model.bin")
    (tmp_path / "coded").mkdir()
    (tmp_path / "coded" / "config.json").write_text(
        '{"model_type": "x", "auto_map": {"AutoConfig": "x.C", "AutoModelForCausalLM": "x.M"}}'
    )
    for folder, cause in [
        ("masked", "left to right"),
        ("pickled", "safetensors"),
        ("coded", "custom code"),
    ]:
        plain[1].save_pretrained(tmp_path / folder)
        with pytest.raises(lexpect.LexpectError, match=cause):
            lexpect.parse(HORSE, lm=tmp_path / folder)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(lexpect.LexpectError, match=r"lexpect\[lm\]"):
        lexpect.parse(HORSE, lm="any")
