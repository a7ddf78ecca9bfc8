"""The page of `parse`, in Chromium: it shows what the table holds, at any settings."""

import re

import pandas as pd
import pytest
from pgmpy.factors.discrete import TabularCPD

import lexpect
from lexpect.models.networks.noisy_and import NoisyAndCPD

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
HORSE, RICE = "The horse raced past the barn fell.", "While Ann cooked the rice fell over."
HOSTILE = "The </script <img src=x onerror=alert(1) fell."
LONG = (
    "Notwithstanding everything, the unbelievably tired tenant handed the keys to the "
    "neighbouring apartments late on Wednesday afternoon disappeared immediately."
)
POSTERIORS = {
    "MV/RR": ["p_mv", "p_rr"],
    "NP/S": ["np_s_p_np", "np_s_p_s"],
    "NP/Z": ["np_z_p_np", "np_z_p_z"],
}
EACH_WORD = """() => [...document.querySelectorAll("#words button")].map((button) => {
    button.click();
    const texts = [...document.querySelectorAll(".posterior")].map((each) => each.textContent);
    return [texts.map((text) => parseFloat(text.split(" ")[1])), explanation.textContent];
})"""


@pytest.fixture
def page_of(tmp_path, open_page):
    def write_and_open(source, **options):
        lexpect.parse(source, html=tmp_path / "page.html", **options)
        return open_page(tmp_path / "page.html")

    return write_and_open


def check_against(page, table):
    for number, (_, words) in enumerate(table.groupby("sentence_id")):
        page.select_option("#sentence", index=number)
        for label, names in POSTERIORS.items():
            page.get_by_role("button", name=label).click()
            posteriors, texts = zip(*page.evaluate(EACH_WORD), strict=True)
            shown = [value for each in posteriors for value in each[:2]]
            assert shown == pytest.approx(words[names].to_numpy().ravel(), abs=6e-4, nan_ok=True)
        for text, row in zip(texts, words.itertuples(), strict=True):
            said = re.search(r"(\d+)% of readers reanalyse here, which adds (\d+) ms", text)
            if said or row.p_reanalysis > 0.006:
                expected = 100 * row.p_reanalysis, row.reanalysis_ms
                assert tuple(map(int, said.groups())) == pytest.approx(expected, abs=0.51)


def verdict_at_end(page):
    page.locator("#words button").last.click()
    return page.inner_text("#verdict")


def with_discourse(network):
    network.add_edge("Discourse", "RR" if "RR" in network else "other")
    reading, truth = network.get_children("Discourse")[0], {"Discourse": ["no", "yes"]}
    inhibition = network.get_cpds(reading).inhibition | {"Discourse": 0.0}
    network.add_cpds(TabularCPD("Discourse", 2, [[0.8], [0.2]], state_names=truth))
    network.add_cpds(NoisyAndCPD(reading, inhibition))
    return network


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "paper"},
        {"inhibition": {"lexical": 0.003}, "leak": 0.001, "threshold": 20, "draws": 50},
        {"edit_network": with_discourse},
    ],
)
def test_the_page_equals_the_table_before_and_after_its_sliders_move(page_of, options):
    sentences = [HORSE, RICE, "The judge who was sent the file knew the man / had lied"]
    page = page_of(sentences, **options)
    check_against(page, lexpect.parse(sentences, **options))
    at_first = page.inner_text("#options")
    moved = {"syntactic": 0.02, "lexical": 0.3, "thematic": 1}
    for source, value in moved.items():
        page.fill(f"#inhibition-{source}", str(value))
    page.fill("#threshold", "1")
    page.check("#prune")
    changed = options | {"inhibition": moved, "threshold": 10, "prune": True, "draws": 0}
    check_against(page, lexpect.parse(sentences, **changed))
    page.click("#reset")
    assert page.inner_text("#options") == at_first


def test_a_node_that_an_edit_adds_is_listed(page_of):
    page = page_of(HORSE, edit_network=with_discourse)
    assert "Discourse → RR" in page.inner_text("#added")


def test_the_sliders_give_the_verdict_and_cost_for_the_given_reading_and_word(page_of):
    table = pd.DataFrame({"sentence": [f"It rained. {HORSE}"], "reading": "RR"})
    table["critical_position"] = 9
    page = page_of(table)
    page.select_option("#sentence", index=1)
    for thematic, threshold in ((0, 5), (0.5, 5), (1, 1000)):
        page.fill("#inhibition-thematic", str(thematic))
        if threshold != 5:
            page.fill("#threshold", "3")
        options = {"inhibition": {"thematic": thematic}, "threshold": threshold}
        row = lexpect.parse(table, by="sentence", **options).iloc[-1]
        said = verdict_at_end(page)
        assert said.startswith("A garden path" if threshold == 5 else "No garden path")
        assert row.garden_path == (threshold == 5)
        behind = float(re.search(r"([\d,.]+) times behind", said)[1].replace(",", ""))
        assert behind == pytest.approx(row.times_behind, rel=0.05)
        assert f"adds {row.reanalysis_ms:.0f} ms" in page.inner_text("#explanation")


def test_the_verdict_waits_for_the_last_word_and_says_what_happened(page_of):
    sentences = [HORSE, "The boy given the ball fell.", "The old man the boat."]
    page = page_of(sentences, preset="paper")
    assert "garden path" not in page.inner_text("#verdict") and not page.inner_text("#parse")
    assert verdict_at_end(page).startswith("A garden path: RR is needed, but was pruned at “raced”")
    assert "[VP^relative raced" in page.inner_text("#parse")
    page.select_option("#sentence", index=1)
    assert verdict_at_end(page).startswith("No garden path: RR leads from the verb on")
    page.select_option("#sentence", index=2)
    assert verdict_at_end(page).startswith("No verdict")
    page = page_of("The tenant accepted that the offer was fair.")
    assert re.match(
        r"No garden path: S wins. It was .* behind just before “that”", verdict_at_end(page)
    )


def test_a_control_opens_on_its_garden_paths_ambiguity(page_of):
    page = page_of([RICE, RICE.replace("cooked", "cooked,"), RICE.replace("cooked", "cooked it")])
    for number in range(3):
        page.select_option("#sentence", index=number)
        assert page.inner_text("#ambiguities [aria-pressed=true]") == "NP/Z"


def test_keys_keep_the_focus_and_leave_the_browsers_own_alone(page_of, tmp_path):
    page = page_of([HORSE, RICE, HOSTILE])
    current, focused = "#words [aria-pressed=true]", "document.activeElement.textContent"
    for button in (page.locator("#words button").nth(5), page.locator("#next")):
        button.focus()
        page.keyboard.press("Enter")
        assert page.evaluate(focused) == button.text_content()
    page.evaluate("addEventListener('keydown', (event) => (window.taken = event.defaultPrevented))")
    page.keyboard.press("Alt+ArrowRight")
    assert not page.evaluate("taken")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text(current) == "barn"
    page.focus("#threshold")
    page.keyboard.press("ArrowRight")
    assert page.inner_text(current) == "barn" and "--threshold 5." in page.inner_text("#options")

    page.select_option("#sentence", index=2)
    assert page.locator("#words button").all_text_contents() == list(lexpect.parse(HOSTILE)["word"])
    assert "<img" in page.inner_text("#words")
    assert page.locator("img").count() == 0
    (tmp_path / "other.html").write_text("<link rel=icon href=data:,>")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert page.input_value("#sentence").split() == page.locator("#words button").all_inner_texts()


MEASURES = """() => {
    const chart = document.getElementById("history").getBoundingClientRect();
    const size = (text) => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b);
    const boxes = [...document.querySelectorAll("#history text")].map((each) => each.getBoundingClientRect());
    return {
        smallest: Math.min(...[...document.querySelectorAll("svg text")].map(size)),
        cut: boxes.filter((b) => b.left < chart.left - 1 || b.right > chart.right + 1 || b.bottom > chart.bottom + 1).length,
        overflow: document.documentElement.scrollWidth - innerWidth,
        chartEnd: chart.bottom,
        networkEnd: document.getElementById("model").getBoundingClientRect().bottom,
    };
}"""  # noqa: E501


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (360, "screen"), (680, "print")])
def test_the_page_is_legible_on_a_projector_a_phone_and_paper(page_of, width, media):
    page = page_of([HORSE, LONG])
    page.set_viewport_size({"width": width, "height": 720})
    for number in (0, 1):
        page.emulate_media(media="screen")
        page.select_option("#sentence", index=number)
        verdict_at_end(page)
        page.emulate_media(media=media)
        found = page.evaluate(MEASURES)
        assert found["smallest"] >= (9 if media == "print" else 11)
        assert found["cut"] == 0 and found["overflow"] <= 0
        if width == 1280:
            assert found["chartEnd" if number else "networkEnd"] <= 720
