"""Notice when a model meets other lemmas or vectors than it was trained with, or is stale."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..context.vectors import fingerprint
from ..corpus.reading import describe_lemmatizer
from ..errors import WsdError
from ..model.sense_model import Lexicon, SenseModel
from ..workbench.pairing import is_behind
from ..workbench.store import Workbench
from .extensions import get_key

_OUR_LEMMATIZERS = ("light_lemmatizer", "classla_lemmatizer")
# In `doc.user_data`. `Doc.from_docs` warns about any key that is not shaped like a token's.
_LEMMATIZER_KEY = get_key("wsd_em_lemmatizer", 0)


def stamp(docs: Iterable[Doc], signature: str) -> None:
    """Record which lemmatizer ran, since a sourced component cannot see its new pipeline."""
    for doc in docs:
        doc.user_data[_LEMMATIZER_KEY] = signature


def check_provenance(lexicon: Lexicon, doc: Doc, nlp: Language | None) -> None:
    """Refuse other word vectors than the model's, and warn of another lemmatizer.

    `nlp` is the pipeline that made the component, which `doc` may not come from.
    """
    if lexicon.pipeline_vectors not in (None, found := fingerprint(doc.vocab)):
        raise WsdError(
            f"This sense model was trained with {lexicon.pipeline_vectors}, but the pipeline has "
            f"{found or 'no vectors'}. Use the same vectors, or retrain."
        )
    if _LEMMATIZER_KEY in doc.user_data:
        lemmatizer = doc.user_data[_LEMMATIZER_KEY]
    elif nlp is not None and doc.vocab is nlp.vocab:
        lemmatizer = describe_lemmatizer(nlp)
    elif lexicon.lemmatizer.startswith(_OUR_LEMMATIZERS):
        lemmatizer = "another lemmatizer"
    else:
        return
    if lemmatizer != lexicon.lemmatizer:
        warnings.warn(
            f"This sense model was trained with {lexicon.lemmatizer}, but now runs after "
            f"{lemmatizer}. It may miss targets and lose accuracy. Retrain it in this pipeline.",
            stacklevel=2,
        )


def is_stale(model: SenseModel, workbench: Path) -> bool:
    """Return True if the file `workbench` has later changes to `model`, and can be read now."""
    with suppress(WsdError, OSError):  # tagging needs no workbench, and does not wait for a writer
        bench = Workbench.open(workbench, timeout=1)
        with bench.transaction(writing=False):
            return is_behind(model, bench, workbench)
    return False


def warn_if_stale(model: SenseModel, workbench: Path | None) -> None:
    if workbench and is_stale(model, workbench):
        warnings.warn(
            f"This sense model lacks the latest decisions in {workbench}. To update it, run "
            "`wsd-em train --from DIR -o DIR`, and load it again.",
            stacklevel=2,
        )
