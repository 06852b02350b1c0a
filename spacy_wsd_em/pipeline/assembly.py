"""Make the pipeline that a sense model is trained in."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import load_config, load_model_from_config

from ..corpus.files import as_path
from ..errors import WsdError
from ..settings import read_settings
from . import factories  # noqa: F401
from .component import SenseTagger, find_tagger, taggers_of

_PACKAGE = Path(__file__).parent.parent
# A wheel has the configs inside the package, and a checkout has them beside it.
CONFIGS = (_PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent) / "configs"
LEMMATIZERS = {
    "light": {"factory": "light_lemmatizer"},
    "classla": {"factory": "classla_lemmatizer"},
    "classla-nonstandard": {"factory": "classla_lemmatizer", "type": "nonstandard"},
    "classla-web": {"factory": "classla_lemmatizer", "type": "web"},
}


def config_path(name: str | Path) -> Path:
    """Return the path of a config file, or of the packaged config with this name."""
    packaged = CONFIGS / f"{Path(name).stem}.cfg"
    if as_path(name).is_file():
        return as_path(name)
    if packaged.is_file() and Path(name).parent in (Path(), Path("configs")):
        return packaged
    names = ", ".join(sorted(path.stem for path in CONFIGS.glob("*.cfg")))
    raise WsdError(f"The config {name} does not exist. The packaged ones: {names}.")


def from_config(
    config: str | Path = "light",
    lang: str | None = None,
    lemmatizer: Mapping[str, Any] | None = None,
) -> Language:
    """Return an untrained pipeline. `lang` and `lemmatizer` replace the config's own."""
    path = config_path(config)
    try:
        values = load_config(path)
        if lang is not None:
            values["nlp"]["lang"] = lang
        if lemmatizer is not None:
            values["components"]["lemmatizer"] = dict(lemmatizer)
        for block in values.interpolate()["components"].values():
            if block.get("factory") == "wsd_em":
                read_settings({k: v for k, v in block.items() if k not in ("factory", "scorer")})
        return load_model_from_config(values, auto_fill=True)
    except WsdError:
        raise
    except ImportError:
        raise WsdError(f"spaCy has no language {lang!r}. Give its ISO code, such as hr.") from None
    except Exception as error:  # a config can fail in its parser, its schema or any factory
        raise WsdError(f"{path}: {' '.join(str(error).split())}") from None


def load_pipeline(name: str | Path) -> Language:
    try:
        return spacy.load(os.path.expanduser(name) if isinstance(name, str) else name)
    except WsdError:
        raise
    except Exception as error:  # each component has its own way to fail on a damaged file
        if not Path(name, "config.cfg").exists() and isinstance(error, OSError):
            raise WsdError(f"{name} is not a model folder or an installed pipeline.") from None
        raise WsdError(f"{name} is damaged or incomplete: {' '.join(str(error).split())}") from None


def has_tagger(nlp: Language, name: str | None) -> bool:
    taggers = taggers_of(nlp)
    return bool(taggers) if name is None else name in taggers


def ensure_tagger(nlp: Language, name: str | None = None) -> SenseTagger:
    """Return the pipeline's `wsd_em` component. If it has none, add one, and any sentencizer."""
    if not has_tagger(nlp, name):
        assigned = {a for key in nlp.pipe_names for a in nlp.get_pipe_meta(key).assigns}
        if not assigned & {"token.is_sent_start", "doc.sents"}:
            nlp.add_pipe("light_sentencizer")
        nlp.add_pipe("wsd_em", name)
    return find_tagger(nlp, name)
