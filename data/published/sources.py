"""Published stimuli and measurements: where each file comes from, and getting it unchanged."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pooch
from platformdirs import user_cache_path

from ..errors import LexpectError
from ..progress import Progress, silent

HOST = "https://raw.githubusercontent.com"
FOLDER_VARIABLE = "LEXPECT_DATA"
_TIMEOUT_SECONDS = 20


class MissingDataError(LexpectError):
    """A published file that is not at hand. The message says how to get it."""


class Origin(NamedTuple):
    repository: str
    commit: str
    path: str
    hashes: dict[str, str]
    """The SHA-256 of each file."""
    other_paths: Mapping[str, str] = {}
    """For the files that the repository keeps elsewhere."""

    def url(self, file: str) -> str:
        path = self.other_paths.get(file, self.path)
        return f"{HOST}/{self.repository}/{self.commit}/{path}/{file}"


ORIGINS = {
    "spp": Origin(
        "SemanticPriming/SPAML",
        "f41f3a82e46729edb09ba18eff328d1b0d7e7f08",
        "06_Analysis/pre_registered",
        {
            "spp_ldt_prime.xlsx": (
                "0d85af2db5c0f2a789ab770c0cc4f36d14619e2ed3f7922a745480c41b7e191d"
            ),
        },
    ),
    "brothers": Origin(
        "jmichaelov/recurrent-vs-transformer-modeling",
        "1c7152a2b10ed309130932b0d7f624ee6c9b85e3",
        "cleaned_datasets",
        {
            "brothers_2021.tsv": (
                "c15e23ef18bd119c06da5fc9b28d086123358cead76f49e3212d65addd1b72da"
            ),
        },
    ),
    "peelle": Origin(
        "jpeelle/sentence-prediction",
        "6bdd4426c35a76b2b1eecbe904d7277d061ea134",
        "example",
        {
            "output.tsv": ("35fcd4cee2b8101b2ad8e6da02cb6684032349fcc743ed94db16924f8959195e"),
        },
    ),
    "chimeras": Origin(
        "NLPrinceton/ALaCarte",
        "abe082f049633cc8dd958945e77bcd90fcda2946",
        "data-chimeras",
        {
            "dataset.l2.fixed.train.txt": (
                "f7e4db676220583083a4f6c8717325d3a4bc1f051c425e6ac5ab55c548940799"
            ),
            "dataset.l4.fixed.train.txt": (
                "eaf18083649d86e768d864980fc209dff01eece581efa35e1ab30564762c7aa2"
            ),
            "dataset.l6.fixed.train.txt": (
                "1d876341fbff16d12f34b62bd3702094a3ce26a4e97eef3bb3db9d7f98d7c2c0"
            ),
        },
    ),
    "men": Origin(
        "minimalparts/nonce2vec",
        "d2393e36523ab69f11194eea0d175579695ec65b",
        "nonce2vec/resources",
        {
            "MEN_dataset_natural_form_full": (
                "4596e169dd237228ca7701dde33585ca93263506ce7fca9de0f951aaab1aae36"
            ),
        },
    ),
    "sap": Origin(
        "caplabnyu/sapbenchmark",
        "15e61066d510b5349e17740e6488c976abc3e1ac",
        "Surprisals/data",
        {
            "items_ClassicGP.csv": (
                "484631a2f6201a0818d6c5faf0c9cb2964bd5bebe3de68fcb4392c9f363b5ba5"
            ),
            "items_filler.csv": (
                "353e71e8fdac2eed2154e5d0982f3b505f99eebc830bf635e0a3ca2d86c5a2c6"
            ),
            "agreement_data.rds": (
                "a1f6ceb8a64e75ecf34110d5598932825ff15d785e01f318d7c8b70bb74c8d90"
            ),
        },
        {"agreement_data.rds": "analysis/spr/Agreement/datasets"},
    ),
    "syntaxgym": Origin(
        "cpllab/syntactic-generalization",
        "43f1f86b746254406dafc89bd17b9d4976607ef6",
        "test_suites/json",
        {
            "mvrr.json": ("5201adc7f9019caffc0bc54ca2d71db601f187d5a0dce55df0e90fd5592b2581"),
            "npz_ambig.json": ("2b46dd51f5985e62527e59e7f536656e28f462e33de9e3459cd635f73d5ca5e3"),
            "npz_obj.json": ("6852eddee888fce984dbe7734f90bfccd185e8b4d11affb8141434d5362b5cb6"),
        },
    ),
    "pado": Origin(
        "MughilM/RW-Eng-v3-src",
        "2eaa8cb8bd659b8cdd0f56c77eb5378109e2bb6b",
        "event_rep/evaluation/task_data",
        {
            "pado.csv": ("c635998e05ab0db63a7e62636f6415a95848a2094c863428eb1fb360be91baf8"),
        },
    ),
    "dtfit": Origin(
        "giuliarambelli/transformers_thematic_fit",
        "0f830fac3c8384927356be68ee747d206405ca83",
        "datasets/DTFit/sentences",
        {
            "TypicalityRatings_Triples.sentences": (
                "ac5a7b60b5e3b8d9ceb1d1da09c7bdf5e653b57848f355c9936221b9bcda3c8e"
            ),
            "TypicalityRatings_Triples_SBJ.sentences": (
                "ee0626888983707ce46fe7eba7729875a41be459cda54238b0d83348764be17a"
            ),
        },
    ),
}
"""By the folder that holds their files."""


def data_folder() -> Path:
    """The folder named by LEXPECT_DATA, or else the cache of downloads."""
    named = os.environ.get(FOLDER_VARIABLE)
    return Path(named).expanduser() if named else user_cache_path("lexpect") / "datasets"


def fetch(folder: str, file: str, download: bool = True, progress: Progress = silent) -> Path:
    """The path of a file whose hash is right. Nothing is ever downloaded into LEXPECT_DATA."""
    origin, path = ORIGINS[folder], data_folder() / folder / file
    url, is_cache = origin.url(file), not os.environ.get(FOLDER_VARIABLE)
    if path.is_file() and pooch.file_hash(str(path)) == origin.hashes[file]:
        return path
    if not (download and is_cache):
        state = "differs from the published file" if path.exists() else "is missing"
        automatic = "allow downloads" if is_cache else f"unset {FOLDER_VARIABLE} to download it"
        raise MissingDataError(f"{path} {state}. Save {url} there, or {automatic}.")
    progress(f"Downloading {file}", 0, None)
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, origin.hashes[file], file, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        reason = type(error).__name__ if isinstance(error, OSError) else "its hash is wrong"
        raise MissingDataError(
            f"Cannot download {url} ({reason}). Save it as {folder}/{file} in a folder of your "
            f"own, and name that folder in {FOLDER_VARIABLE}."
        ) from error
    return path
