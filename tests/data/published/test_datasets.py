"""Downloads are tested against a server on the loopback interface."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import lexpect
from lexpect import datasets
from lexpect.data.published import sources as published

CONTENT = b"kettle pot 41.0\nnull none 38.5\n"
FILE = "MEN_dataset_natural_form_full"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Stands in for the host, with two word pairs pinned in the place of MEN."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            running.asked.append(self.path)
            self.send_response(running.status)
            self.send_header("Content-Length", str(len(running.content) + running.withheld))
            self.end_headers()
            self.wfile.write(running.content)

        def log_message(self, *_):
            pass

    running = HTTPServer(("127.0.0.1", 0), Handler)
    running.asked, running.status, running.content, running.withheld = [], 200, CONTENT, 0
    threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
    pinned = published.ORIGINS["men"]._replace(hashes={FILE: hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.setitem(published.ORIGINS, "men", pinned)
    monkeypatch.setattr(published, "HOST", f"http://127.0.0.1:{running.server_port}")
    monkeypatch.setattr(published, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.delenv("LEXPECT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield running
    running.shutdown()
    running.server_close()


def test_a_file_is_downloaded_once_from_its_pinned_commit(server):
    for _ in range(2):
        pairs = datasets.load("men")
    assert pairs.to_numpy().tolist() == [["kettle", "pot", 41.0], ["null", "none", 38.5]]
    commit = "d2393e36523ab69f11194eea0d175579695ec65b"
    assert server.asked == [f"/minimalparts/nonce2vec/{commit}/nonce2vec/resources/{FILE}"]
    assert datasets.catalogue().query("at_hand")["name"].tolist() == ["men"]


def test_a_damaged_copy_is_downloaded_again(server):
    (path,) = datasets.files("men")
    path.write_bytes(CONTENT[:10])
    assert len(datasets.load("men")) == 2
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"content": b"other words 1.0\n"}, "hash is wrong"),
        ({"status": 404}, "HTTPError"),
        ({"withheld": 100}, "Cannot download"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, tmp_path, fault, reason):
    vars(server).update(fault)
    with pytest.raises(lexpect.LexpectError, match=f"{reason}.*men/{FILE}.*LEXPECT_DATA"):
        datasets.load("men")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_nothing_is_fetched_when_downloads_are_off(server):
    with pytest.raises(lexpect.LexpectError, match="is missing"):
        datasets.load("men", download=False)
    assert not server.asked


def test_a_named_folder_is_only_read_and_its_hashes_are_checked(server, monkeypatch, tmp_path):
    monkeypatch.setenv("LEXPECT_DATA", str(tmp_path))
    with pytest.raises(lexpect.LexpectError, match="is missing"):
        datasets.load("men")
    path = tmp_path / "men" / FILE
    path.parent.mkdir()
    path.write_bytes(b"edited by hand\n")
    with pytest.raises(lexpect.LexpectError, match="differs from the published file"):
        datasets.load("men")
    assert path.read_bytes() == b"edited by hand\n"
    path.write_bytes(CONTENT)
    assert len(datasets.load("men")) == 2
    assert not server.asked


def test_a_replication_tries_a_failed_download_once_and_goes_on(server):
    server.status = 404
    with pytest.warns(lexpect.LexpectNotice, match="was not run"):
        findings = lexpect.replicate(study=["priming", "two-primes", "sensitivity"])
    assert set(findings["verdict"]) == {"not run"}
    assert findings["detail"].str.contains("LEXPECT_DATA").all()
    assert [path.rpartition("/")[2] for path in server.asked] == [
        "spp_ldt_prime.xlsx",
        "brothers_2021.tsv",
    ]


def test_an_unknown_name_gets_the_list(cli):
    result = cli("datasets", "load", "ssp", "--no-download")
    assert result.returncode and "spp, brothers" in result.stderr and not result.stdout


@pytest.mark.parametrize(
    ("name", "column", "distinct"),
    [
        ("spp", "target", 1661),
        ("brothers", "target", 216),
        ("peelle", "item", 3085),
        ("chimeras", "sentences", 3),
        ("sap", "item", 72),
        ("sap_fillers", "sentence", 39),
        ("syntaxgym", "item", 28 + 24 + 24),
        ("pado", "role", 3),
        ("dtfit", "varied", 2),
    ],
)
def test_tables_have_the_published_sizes(human_data, name, column, distinct):
    table = datasets.load(name)
    assert table[column].nunique() == distinct
    assert not table.isna().any(axis=None)


def test_reading_times_have_the_published_means(human_data):
    means = datasets.load("brothers").groupby("constraint")["rt"].mean().round()
    assert means.to_dict() == {"high": 933, "medium": 953, "low": 957}


def test_sap_trials_are_of_its_items_and_show_the_published_effect(human_data):
    trials = datasets.load("sap_trials")
    assert (len(trials), trials["subject"].nunique()) == (37_112, 2000)
    assert not trials.isna().any(axis=None)
    joined = trials.merge(
        datasets.load("sap"), on=["item", "condition", "sentence", "critical_position", "reading"]
    )
    assert len(joined) == len(trials)
    at_critical = joined["position"] == joined["critical_position"]
    assert at_critical.equals(joined["region"] == "critical")
    means = trials.groupby(["condition", "region"])["rt"].mean()
    assert (means["ambiguous"] - means["unambiguous"]).sum() == pytest.approx(336, abs=10)


def test_a_file_kept_elsewhere_in_its_repository_has_its_own_address():
    urls = datasets.catalogue().set_index("name")["url"]
    assert urls["sap_trials"].endswith("ac/analysis/spr/Agreement/datasets/agreement_data.rds")
    assert urls["sap"].endswith("ac/Surprisals/data/items_ClassicGP.csv")


def test_primes_stand_beside_their_own_targets(human_data):
    """The file's own columns put 'cancer' beside the primes of 'candle'."""
    related = datasets.load("spp").query("relatedness == 'related' and associate == 'first'")
    pairs = related[related["target"].isin(["cancer", "candle", "candy"])]
    assert lexpect.ice(pairs[["prime", "target"]])["context_gain_bits"].min() > 0.1
