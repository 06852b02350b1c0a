import ast
from importlib.util import resolve_name

import pytest

from helpers import ROOT

LAYERS = [
    "morphology",
    "model",
    "context",
    "corpus",
    "workbench",
    "training",
    "pipeline",
    "report",
    "review",
    "cli",
]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_below(layer):
    forbidden = tuple(f"spacy_wsd_em.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    for path in (ROOT / "spacy_wsd_em" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                package = ".".join(path.parent.relative_to(ROOT).parts)
                name = resolve_name("." * node.level + (node.module or ""), package)
                assert not name.startswith(forbidden), path
                assert layer not in ("morphology", "model") or name.split(".")[0] != "spacy", path
