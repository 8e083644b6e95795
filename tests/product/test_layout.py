"""Rules of the source that no linter checks."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def statements():
    """Each statement at the top of a module of the product or its training, with its file."""
    packages = [folder.parent for folder in ROOT.glob("*/__init__.py")]
    files = [file for package in packages for file in package.rglob("*.py")]
    assert len(files) > 100
    return [(str(file.relative_to(ROOT)), node) for file in files for node in ast.parse(file.read_bytes()).body]


def test_a_class_name_has_one_meaning(statements):
    places = defaultdict(list)
    for file, node in statements:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            places[node.name].append(file)
    assert {name: files for name, files in places.items() if len(files) > 1} == {}


def test_a_statement_sets_one_constant(statements):
    targets = ((file, node.targets[0]) for file, node in statements if isinstance(node, ast.Assign))
    several = ((file, ast.unparse(target)) for file, target in targets if isinstance(target, ast.Tuple))
    assert [f"{file}: {names}" for file, names in several if names != names.lower()] == []
