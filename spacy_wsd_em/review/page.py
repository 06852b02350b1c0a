"""The page's HTML. Its style and scripts are inside it, so it needs no network and no build."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from jinja2 import Environment


def live_page(title: str, model: dict[str, Any]) -> str:
    """Return a page that gets its words from the server."""
    return _render(title, model | {"live": True}, [])


def standalone_page(
    title: str,
    model: dict[str, Any],
    words: Iterable[dict[str, Any]],
    scores: dict[str, Any] | None,
) -> str:
    """Return a page that holds its words, with any scores against a gold file."""
    by_lemma = {word["lemma"]: word for word in words}
    for lemma, word in by_lemma.items():
        word["scores"] = scores and scores["words"].get(lemma)
    overall = scores and {name: value for name, value in scores.items() if name != "words"}
    ordered = [by_lemma[word["lemma"]] for word in model["words"]]
    return _render(title, model | {"live": False, "scores": overall}, ordered)


def _render(title: str, model: dict[str, Any], words: list[dict[str, Any]]) -> str:
    assets = {file.name: file.read_bytes() for file in (files(__package__) / "assets").iterdir()}
    imports = {
        f"#{name[:-3]}": f"data:text/javascript;base64,{base64.b64encode(code).decode()}"
        for name, code in sorted(assets.items())
        if name.endswith(".js")
    }
    environment = Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(assets["page.html"].decode()).render(
        title=title,
        model=model,
        words=words,
        style=assets["page.css"].decode(),
        imports={"imports": imports},
        # No text can hold a hash of itself, so none on the page can pass as one of its scripts.
        nonce=hashlib.sha256(repr((title, model, words)).encode()).hexdigest()[:32],
    )
