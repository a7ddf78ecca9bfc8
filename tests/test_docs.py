"""Each page's bash and python blocks run in order, in a copy of examples/."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = "450946b"
RELEASED_PAGES = [
    "fitting",
    "garden-paths",
    "ice",
    "replication",
    "spaces",
    "stimulus-design",
    "tutorial",
]


def blocks(text):
    return re.findall(r"^```(bash|python)\n(.*?)^```", text, re.M | re.S)


def page_case(page):
    return pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name != "README.md"))


@pytest.mark.parametrize("page", [page_case(p) for p in PAGES if blocks(p.read_text("utf-8"))])
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    run_examples(page.read_text("utf-8"), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", RELEASED_PAGES)
def test_the_released_manuals_examples_still_run(name, tmp_path):
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)

    if not shutil.which("git") or git("cat-file", "-e", RELEASED).returncode:
        pytest.skip("needs the project's history")
    git("archive", "-o", tmp_path / "examples.zip", f"{RELEASED}:examples").check_returncode()
    shutil.unpack_archive(tmp_path / "examples.zip", tmp_path)
    run_examples(git("show", f"{RELEASED}:docs/{name}.md").stdout.decode(), tmp_path)


def run_examples(text, tmp_path):
    assert blocks(text)
    (tmp_path / "examples").symlink_to(".")
    program = ["import subprocess"]
    for language, code in blocks(text):
        shell = f"subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
        program.append(shell if language == "bash" else code)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-c", "\n".join(program)]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
