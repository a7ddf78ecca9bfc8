"""Verdicts on published garden paths."""

import pytest

from benchmarks.accuracy_verdicts import garden_path_verdicts, shares
from benchmarks.published_items import published_items

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


def test_few_garden_paths_are_cleared_on_a_wrong_reading_and_controls_are_cleared(human_data):
    items = published_items(human_data).query("not is_held_out")
    found = garden_path_verdicts(items)
    controls = found.pop("controls")
    assert shares(controls)["FALSE"] >= 0.95
    flagged = controls["garden_path"].fillna(False).to_numpy(bool)
    assert set(controls["final_reading"][flagged]) <= {"RR"}
    assert flagged.mean() <= 0.01
    for each in map(shares, found.values()):
        assert each["FALSE on a wrong reading"] <= 0.03 and each["TRUE"] >= 0.6
