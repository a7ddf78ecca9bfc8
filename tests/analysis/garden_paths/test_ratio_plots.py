"""The plot of `parse`."""

import numpy as np
import pytest

import lexpect
from lexpect.analysis import figures

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
HORSES = [f"The horse {verb} past the barn fell." for verb in ("raced", "found")]


def test_the_plot_has_the_words_the_threshold_and_the_pruning(tmp_path):
    lexpect.parse([*HORSES, "The <b> $x_$ fell."], plot=tmp_path / "plot.svg", preset="paper")
    drawing = (tmp_path / "plot.svg").read_text()
    for text in ("raced", "found", "threshold 5", "RR pruned", "$x_$"):
        assert text in drawing


def test_a_pruned_line_goes_on_dotted_between_both_bounds(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(figures, "save_figure", lambda figure, _: drawn.extend(figure.axes))
    sentences = [HORSES[0], "While Ann cooked, the rice fell."]
    lexpect.parse(sentences, plot=tmp_path / "plot.svg", preset="paper")
    assert [axes.get_ylabel() for axes in drawn] == ["MV/RR ratio", "NP/Z ratio"]
    lines = drawn[0].lines
    (dotted,) = [line.get_ydata() for line in lines if line.get_linestyle() == ":"]
    kept = lexpect.parse(HORSES[0], preset="paper", prune=False)["mv_rr_ratio"]
    np.testing.assert_allclose(dotted, kept[2:].clip(1e-4, 1e4))
    assert {line.get_ydata()[0] for line in lines if line.get_linestyle() == "--"} == {5, 0.2}
