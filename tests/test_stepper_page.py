"""The page and the plot of `parse`."""

import pytest

import lexpect

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
HOSTILE = "The </script><img/src=x/onerror=alert(1)> $x^$ fell."


def test_the_page_steps_through_the_tables_posteriors(tmp_path, open_page):
    sentences = ["The horse raced past the barn fell.", "While Ann cooked the rice fell.", HOSTILE]
    table = lexpect.parse(sentences, html=tmp_path / "page.html", draws=50)
    page = open_page(tmp_path / "page.html")
    assert "A garden path" in page.inner_text("#verdict")
    for row in table.query("sentence_id == 1").itertuples():
        shown = [float(text.split()[1]) for text in page.locator(".posterior").all_text_contents()]
        assert shown[:2] == pytest.approx([row.p_mv, row.p_rr], abs=1e-3)
        assert page.locator("#history circle").count() == row.position
        page.keyboard.press("ArrowRight")
    assert page.locator("#next").is_disabled()
    page.select_option("#sentence", index=1)
    assert "No NP/Z verb" in page.inner_text("#explanation")
    page.select_option("#sentence", index=2)
    assert page.locator("#words button").all_text_contents() == HOSTILE.split()
    assert page.locator("img").count() == 0


def test_the_plot_has_the_words_the_threshold_and_the_pruning(tmp_path):
    sentences = [f"The horse {verb} past the barn fell." for verb in ("raced", "found")]
    lexpect.parse([*sentences, HOSTILE], plot=tmp_path / "plot.svg", preset="paper")
    drawing = (tmp_path / "plot.svg").read_text()
    for text in ("raced", "found", "threshold 5", "RR pruned", "$x^$"):
        assert text in drawing
