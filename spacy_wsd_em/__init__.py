"""Word senses for spaCy, learned from raw text with EM or from labels with Bayes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import WsdError

if TYPE_CHECKING:
    from .api import evaluate, train
    from .pipeline.explanation import explain
    from .report.comparison import compare
    from .report.displacy import render
    from .report.questions import ask

__all__ = ["WsdError", "ask", "compare", "evaluate", "explain", "render", "train"]
_MODULES = {
    "train": "api",
    "evaluate": "api",
    "explain": "pipeline.explanation",
    "render": "report.displacy",
    "ask": "report.questions",
    "compare": "report.comparison",
}


def __getattr__(name: str) -> Any:
    # spaCy imports this package at every start, so nothing heavy loads until it is used.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
