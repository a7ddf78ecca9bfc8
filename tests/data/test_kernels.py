"""A compiled function runs whatever state its cache is in."""

import runpy

import numba
import pytest

from lexpect import LexpectNotice

SOURCE = """
from lexpect.data.kernels import kernel

@kernel(nogil=True)
def double(x):
    return 2 * x
"""


@pytest.fixture
def declare(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "doubling.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "doubling.py"), run_name=__name__)["double"]


@pytest.mark.parametrize("part", ["*.nbi", "*.nbc"])
def test_a_cache_that_is_cut_short_is_replaced(declare, tmp_path, part):
    assert declare()(2) == 4
    (path,) = tmp_path.rglob(part)
    path.write_bytes(path.read_bytes()[:40])
    assert declare()(3) == 6
    again = declare()
    assert again(4) == 8 and again.stats.cache_hits


def test_no_folder_need_be_writable(declare, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr("os.makedirs", refuse)
    with pytest.warns(LexpectNotice, match="NUMBA_CACHE_DIR"):
        assert declare()(2) == 4
