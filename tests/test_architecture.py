"""The order of imports, and that each command is a Python function with the same arguments."""

import ast
import inspect
import subprocess
import sys
import tomllib
from functools import reduce
from pathlib import Path

import pytest
import typer

import lexpect
from lexpect.cli.main import app

ROOT = Path(__file__).parent.parent
LAYERS = ["data", "models", "inference", "analysis", "api"]
DRAWING = {"matplotlib", "arviz_plots"}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_layers_import_only_downwards_and_neither_print_nor_draw(layer):
    for path in (ROOT / layer).rglob("*.py"):
        depth = len(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom | ast.Import):
                top = (getattr(node, "module", None) or node.names[0].name).split(".")[0]
                if getattr(node, "level", 0) == depth:
                    assert top in LAYERS[: LAYERS.index(layer)], path
                assert top != "lexpect" and (top not in DRAWING or layer == "analysis"), path
            assert getattr(node, "id", "") != "print", path


def test_every_folder_of_source_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders = {path.parent for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    names = {".".join(("lexpect", *folder.relative_to(ROOT).parts)) for folder in folders}
    assert {name.replace(".api", "") for name in names} == set(listed["packages"])
    assert all((folder / "__init__.py").exists() for folder in folders)


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield pytest.param((*path, name), command, id=" ".join((*path, name)))


@pytest.mark.parametrize(("path", "command"), list(commands(typer.main.get_command(app))))
def test_each_command_is_a_function_with_the_same_arguments(path, command):
    function = reduce(getattr, (name.replace("-", "_") for name in path), lexpect)
    names = set(inspect.signature(function).parameters)
    assert {parameter.name for parameter in command.params} <= names


def test_the_command_line_loads_no_heavy_library():
    code = "import sys, lexpect.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "jax", "numba", "pgmpy", "matplotlib"} & set(loaded)
