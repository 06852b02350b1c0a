"""Every setting of the `wsd_em` component. docs/settings.md explains each."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from .errors import WsdError

MAX_SENSES = 1000
TAGGING_SETTINGS = ("attr", "min_prob", "one_sense_per_document")

VECTOR_MODES = ("auto", "learn", "pipeline")  # any other value of `vectors` names some

Unit = Literal["words", "sentences", "paragraphs"]
Layers = Literal["auto", "inner", "both", "last"]


@dataclass(frozen=True)
class Settings:
    method: Literal["em", "bayes"] = "em"
    seed: int = 0

    # Tagging. Only these can change after training.
    attr: str = "sense"
    min_prob: float = 0.0
    one_sense_per_document: bool = False

    # Targets and their senses
    words: str | list[str] | None = None
    max_words: int = 5000
    min_count: int = 20
    names: bool = False
    granularity: float = 1.0
    max_senses: int = 8
    source: str | None = "auto"
    new_senses: bool = False
    hold_decisions: bool = True

    # The window
    terms: Literal["lemmas", "forms"] = "lemmas"
    stop_words: int | str | list[str] | None = None
    window: int = 20
    window_unit: Unit = "words"
    tag_window: int | None = None
    tag_window_unit: Unit | None = None
    boundary: Literal["sentence", "paragraph", "document"] = "sentence"
    side: Literal["both", "left", "right"] = "both"
    elastic: bool = True
    decay: Literal["none", "power", "exponential"] = "power"
    decay_rate: float = 0.5
    decay_unit: Literal["words", "sentences"] = "words"
    decay_in_tagging: bool = True
    pos_weight: float = 1.0
    pos_scope: Literal["sentence", "window"] = "sentence"
    count_once: bool = False

    # The views. A weight of 0 turns one off.
    prior_weight: float = 0.4
    window_weight: float = 0.2
    near_weight: float = 0.12
    local_weight: float = 0.12
    vectors_weight: float = 0.22
    endings_weight: float | None = None
    neighbours_weight: float | None = None
    encoder_weight: float = 0.14
    calibrate: bool = True
    vectors: str = "auto"
    dimensions: int = 128
    encoder: str | None = None
    teacher: str | None = None
    encoder_layers: Layers = "auto"

    # Counts to probabilities
    smoothing: Literal["additive", "m-estimate"] = "additive"
    smoothing_strength: float = 0.15
    normalise_by: Literal["words", "occurrences"] = "words"
    unseen: Literal["skip", "smooth"] = "skip"
    threshold: float = 0.0

    # EM
    start: Literal["graph", "random"] = "graph"
    restarts: int = 5
    leave_one_out: bool = True
    stop: Literal["steps", "likelihood", "parameters"] = "steps"
    max_steps: int = 12
    tolerance: float = 1e-4

    # Bounds on memory, and on what is kept
    max_contexts: int = 1000
    max_features: int = 1000
    vector_tokens: int = 10_000_000
    deduplicate: bool = True
    examples: int = 200

    @property
    def windows(self) -> list[tuple[int, Unit]]:
        """The size and the unit of the window in training, and in tagging."""
        tag_size = self.window if self.tag_window is None else self.tag_window
        return [
            (self.window, self.window_unit),
            (tag_size, self.tag_window_unit or self.window_unit),
        ]

    @property
    def needs_paragraphs(self) -> bool:
        units = (self.window_unit, self.tag_window_unit)
        return self.boundary == "paragraph" or "paragraphs" in units


_AT_LEAST_ONE = (
    "max_words min_count max_senses dimensions restarts max_steps max_contexts max_features "
    "vector_tokens"
).split()


def read_settings(values: Mapping[str, Any]) -> Settings:
    """Check settings from a config or a command line, and convert them to their types."""
    from difflib import get_close_matches

    from pydantic import TypeAdapter, ValidationError

    names = [field.name for field in fields(Settings)]
    for name in values.keys() - names:
        guess = get_close_matches(name, names, n=1)
        hint = f"Did you mean {guess[0]}?" if guess else f"The settings: {', '.join(names)}."
        raise WsdError(f"There is no setting {name!r}. {hint}")
    try:
        settings = TypeAdapter(Settings).validate_python(dict(values))
    except ValidationError as error:
        fault = error.errors()[0]
        raise WsdError(f"Setting {fault['loc'][0]} = {fault['input']!r}: {fault['msg']}.") from None
    _check_ranges(settings)
    _check_agreement(settings)
    return settings


def _check_ranges(settings: Settings) -> None:
    for name, value in vars(settings).items():
        least = int(name in _AT_LEAST_ONE)
        most = {"min_prob": 1, "threshold": 1, "max_senses": MAX_SENSES}.get(name, 10**12)
        if type(value) in (int, float) and not least <= value <= most:
            raise WsdError(f"Setting {name} = {value}: it must be from {least} to {most:,}.")
    if not settings.attr.isidentifier():
        raise WsdError(f"Setting attr = {settings.attr!r}: it must be a Python name.")


def _check_agreement(s: Settings) -> None:
    windows = s.windows
    view_weights = [s.window_weight, s.near_weight, s.local_weight, s.vectors_weight]
    view_weights += [s.encoder_weight] * (s.encoder is not None)
    conflicts = {
        "A window of 0 words is empty. To turn the window off, set window_weight = 0": (
            (0, "words") in windows
        ),
        "A window in paragraphs, or of more than one sentence, cannot stop at the sentence. "
        'Set boundary = "document"': s.boundary == "sentence"
        and any(unit == "paragraphs" or (unit == "sentences" and size) for size, unit in windows),
        "A window of more than one paragraph cannot stop at the paragraph. "
        'Set boundary = "document"': s.boundary == "paragraph"
        and any(unit == "paragraphs" and size for size, unit in windows),
        "tag_window_unit differs from window_unit, so it needs a size. Set tag_window": (
            s.tag_window is None and s.tag_window_unit not in (None, s.window_unit)
        ),
        "Exponential decay needs a decay_rate above 0 and at most 1": (
            s.decay == "exponential" and not 0 < s.decay_rate <= 1
        ),
        "Every view has the weight 0. Set window_weight above 0": not any(view_weights),
        "granularity must be above 0": not s.granularity,
        "Leaving a context out needs smoothing. Set smoothing_strength above 0, "
        "or set leave_one_out and calibrate to false": not s.smoothing_strength
        and (s.calibrate or (s.leave_one_out and s.method == "em")),
        'Without smoothing, an unseen word has no probability. Set unseen = "skip"': (
            not s.smoothing_strength and s.unseen == "smooth"
        ),
        'Leave-one-out EM has no likelihood or parameters to watch. Set stop = "steps", '
        "or leave_one_out = false": s.leave_one_out and s.stop != "steps",
        'New senses grow from unlabelled text. Set method = "em" and give a corpus': (
            s.new_senses and s.method == "bayes"
        ),
    }
    for message, conflict in conflicts.items():
        if conflict:
            raise WsdError(f"{message}.")
