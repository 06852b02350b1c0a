"""Everything that spaCy finds by name. Each `spacy.blank()` imports this, so it stays light."""

from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

from spacy.language import Language
from spacy.util import registry

from ..settings import Settings, read_settings


@Language.factory(
    "wsd_em",
    default_config={"scorer": {"@scorers": "spacy_wsd_em.sense_scorer.v1"}, **asdict(Settings())},
    requires=["token.lemma"],
    assigns=[
        f"token._.sense{end}"
        for end in ("", "_prob", "_evidence", "_id", "_gloss", "_ili", "_phrase")
    ],
)
def make_wsd_em(
    nlp: Language,
    name: str,
    scorer: Callable[..., Any] | None,
    method: str,
    seed: int,
    attr: str,
    min_prob: float,
    one_sense_per_document: bool,
    words: str | list[str] | None,
    max_words: int,
    min_count: int,
    names: bool,
    granularity: float,
    max_senses: int,
    source: str | None,
    new_senses: bool,
    hold_decisions: bool,
    terms: str,
    stop_words: int | str | list[str] | None,
    window: int,
    window_unit: str,
    tag_window: int | None,
    tag_window_unit: str | None,
    boundary: str,
    side: str,
    elastic: bool,
    decay: str,
    decay_rate: float,
    decay_unit: str,
    decay_in_tagging: bool,
    pos_weight: float,
    pos_scope: str,
    count_once: bool,
    prior_weight: float,
    window_weight: float,
    near_weight: float,
    local_weight: float,
    vectors_weight: float,
    endings_weight: float | None,
    neighbours_weight: float | None,
    encoder_weight: float,
    calibrate: bool,
    vectors: str,
    dimensions: int,
    encoder: str | None,
    teacher: str | None,
    encoder_layers: str,
    smoothing: str,
    smoothing_strength: float,
    normalise_by: str,
    unseen: str,
    threshold: float,
    start: str,
    restarts: int,
    leave_one_out: bool,
    stop: str,
    max_steps: int,
    tolerance: float,
    max_contexts: int,
    max_features: int,
    vector_tokens: int,
    deduplicate: bool,
    examples: int,
) -> Any:
    """Make the component. `Settings` has the defaults, and docs/settings.md the meanings."""
    arguments = locals()
    from .component import SenseTagger
    from .declaring import add_score_weights
    from .publishing import ensure_serializer

    settings = read_settings({field.name: arguments[field.name] for field in fields(Settings)})
    add_score_weights(nlp, settings.attr)
    ensure_serializer(nlp)
    return SenseTagger(nlp, name, settings, scorer)


@Language.factory("light_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def make_light_sentencizer(nlp: Language, name: str) -> Any:
    from .publishing import ensure_serializer
    from .sentencizer import LightSentencizer

    ensure_serializer(nlp)
    return LightSentencizer(nlp.vocab)


@Language.factory("light_lemmatizer", assigns=["token.lemma"])
def make_light_lemmatizer(nlp: Language, name: str, lang: str | None = None) -> Any:
    from .light_lemmatizer import LightLemmatizer
    from .publishing import ensure_serializer

    ensure_serializer(nlp)
    return LightLemmatizer(nlp.vocab, lang or nlp.lang or "")


@Language.factory(
    "classla_lemmatizer", assigns=["token.lemma", "token.pos", "token.tag", "token.morph"]
)
def make_classla_lemmatizer(
    nlp: Language,
    name: str,
    type: str = "standard",
    dir: str | None = None,
    use_gpu: bool = False,
    words: list[str] | None = None,
) -> Any:
    from .classla_lemmatizer import ClasslaLemmatizer
    from .publishing import ensure_serializer

    ensure_serializer(nlp)
    return ClasslaLemmatizer(nlp.vocab, nlp.lang or "", type, dir, use_gpu, words)


@registry.tokenizers("spacy_wsd_em.Tokenizer.v1")
def create_tokenizer() -> Callable[[Language], Any]:
    from .tokenizer import make_tokenizer

    return make_tokenizer


@registry.readers("spacy_wsd_em.Corpus.v1")
def create_reader(path: str | None, encoding: str = "utf-8", columns: str | None = None) -> Any:
    from functools import partial

    from .examples import read_examples

    return partial(read_examples, path=path, encoding=encoding, columns=columns)


@registry.scorers("spacy_wsd_em.sense_scorer.v1")
def create_scorer() -> Callable[..., dict[str, Any]]:
    return _score


def _score(*arguments: Any, **options: Any) -> dict[str, Any]:
    from .scorer import score_senses

    return score_senses(*arguments, **options)
