"""What a pipeline's config and meta say for our components: score weights and requirements."""

import re
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

import srsly
from spacy.language import Language

from .model_directory import list_components

_PACKAGE = "spacy-wsd-em"
_SCORE_WEIGHTS = {"accuracy": 0.5, "ari": 0.5, "coverage": 0.0, "confidence": 0.0, "per_word": None}


def add_score_weights(nlp: Language, attr: str, replaced: Collection[str] = ()) -> None:
    """Weigh the scores of `attr`, unless the config does. They take over from the `replaced`.

    A factory's own default weights cannot depend on a setting.
    """
    # The public `nlp.config` would drop the components that are still to be made.
    weights = nlp._config.setdefault("training", {}).setdefault("score_weights", {})
    for score, default in _SCORE_WEIGHTS.items():
        weights.setdefault(f"{attr}_{score}", default)
        for old in (key for other in replaced if (key := f"{other}_{score}") in weights):
            weights[f"{attr}_{score}"] = weights.pop(old)


def add_requirement(component_path: Path, extras: Collection[str] = ()) -> None:
    """Make the pipeline that a component is being saved in require this package, with `extras`.

    `spacy package` finds by itself only the dependencies that were built with setuptools.
    """
    if component_path.name not in list_components(component_path.parent):
        return
    meta = srsly.read_json(file := component_path.with_name("meta.json"))
    ours = [item for item in meta.get("requirements", []) if item.startswith(_PACKAGE)]
    others = [item for item in meta.get("requirements", []) if item not in ours]
    extras = sorted({*extras, *re.findall(r"(?<=[\[,])[a-z]+", "".join(ours))})
    name = f"{_PACKAGE}[{','.join(extras)}]" if extras else _PACKAGE
    srsly.write_json(file, meta | {"requirements": [*others, f"{name}>={version(_PACKAGE)}"]})
