"""Tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..model.inventory import Hint, Word, clearest_first
from ..model.sense_model import SenseModel
from ..text import one_line

if TYPE_CHECKING:  # a table of senses should not wait for the training code to load
    from .entries import Entry, Example, SenseEntry

_SUMMARY_WORDS = 100
_GLOSS_WIDTH = 70
_NO_SHARE = 0.005  # it is shown as 0%
_TITLES = {
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "ari": "ARI",
    "bcubed_f": "B³ F",
    "one_to_one": "1-to-1",
}


def keyword_in_context(text: str, start: int, end: int, width: int = 42) -> str:
    left, right = text[max(start - width, 0) : start], text[end : end + width]
    return f"{one_line(left):>{width}}[{one_line(text[start:end])}]{one_line(right)}"


def table(rows: Iterable[Sequence[object]]) -> str:
    cells = [
        [one_line(f"{c:.3f}" if isinstance(c, float) else str(c)) for c in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells)


def inventory(words: Sequence[Word]) -> str:
    """Return a table of senses. Words that lack a sense come first, and then the clearest."""
    rows: list[Sequence[object]] = [("word", "contexts", "sense", "share", "telling words")]
    for word in clearest_first(words):
        seen = max(word.occurrences, word.contexts)
        head = word.lemma, f"{word.contexts:,} of {seen:,}" if seen else "none"
        for sense in word.senses:
            about = " ".join(sense.telling_words[:8]), sense.gloss and f"= {_short(sense.gloss)}"
            rows.append((*head, sense.name, f"{sense.share:4.0%}", "  ".join(filter(None, about))))
            head = "", ""
            rows += [("", "", "", "", _suggestion(hint)) for hint in sense.suggestions[:1]]
        if missing := ", ".join(sense.name for sense in word.missing):
            share = f"{word.unexplained_share:4.0%}"
            rows.append(
                ("", "", "(unexplained)", share, f"missing from the listed senses: {missing}")
            )
        if word.rejected_share:
            rows.append(("", "", "(rejected)", "", _rejected(word)))
    return table(rows)


def entry_text(entry: Entry) -> str:
    """Return a word's entry: each sense with its collocations and examples, then its phrases."""
    word, parts = entry.word, []
    if entry.frequency:
        sampled = f", counts below in {entry.lines:,}" * (0 < entry.lines < entry.frequency)
        parts += [f"{word.lemma}: {entry.frequency:,} occurrences{sampled}", ""]
    for own in entry.senses:
        sense = own.sense
        name = sense.name if sense.name == sense.id else f"{sense.name} ({sense.id})"
        parts.append(f"{name}  {own.share:.0%}  {sense.gloss}".rstrip())
        parts += ["  missing from the listed senses"] * (sense in word.missing)
        parts += [f"  {_suggestion(hint)}" for hint in sense.suggestions]
        parts += [f"  telling words: {', '.join(sense.telling_words)}"] * bool(sense.telling_words)
        parts += _collocations(own)
        parts += ["  examples:"] * bool(own.examples) + [*map(_quoted, own.examples), ""]
    parts += [f"(rejected)  {_rejected(word)}", ""] * bool(word.rejected_share)
    parts += ["Suggested phrases (count):"] * bool(entry.phrases)
    for phrase in entry.phrases:
        parts += [f"  {phrase.text} ({phrase.frequency:,})", *map(_quoted, phrase.examples)]
    return "\n".join(map(one_line, parts + [""] * bool(entry.phrases)))


def _collocations(own: SenseEntry) -> Iterator[str]:
    if own.collocations:
        yield "  collocations (count of the two words in any form, logDice):"
    elif own.sense.collocations:  # all that a model has without its workbench
        yield f"  collocations: {', '.join(own.sense.collocations)}"
    for pattern, group in groupby(own.collocations, lambda collocation: collocation.pattern):
        listed = (f"{x.text} ({x.frequency:,}, {x.log_dice:.1f})" for x in group)
        yield f"    {pattern}: {', '.join(listed)}"


def _quoted(example: Example) -> str:
    text, start, end = example[:3]
    source = f"  ({example.citation})" * bool(example.source)
    return (
        f"  {'★' if example.starred else ' '} {text[:start]}[{text[start:end]}]{text[end:]}{source}"
    )


def _short(gloss: str) -> str:
    return gloss if len(gloss) <= _GLOSS_WIDTH else f"{gloss[: _GLOSS_WIDTH - 1]}…"


def _suggestion(hint: Hint) -> str:
    return f"suggestion: {hint.words}: {_short(hint.gloss)}" + f" ({hint.ili})" * bool(hint.ili)


def _rejected(word: Word) -> str:
    return f"no sense for {round(word.rejected_share * word.contexts):,} of the contexts"


def training_summary(model: SenseModel, remarks: list[str], before: list[Word] | None) -> str:
    """Return the senses, the remarks, and after a retraining which senses came and went."""
    words = clearest_first(model.words)
    shown, old = words, {word.lemma: word for word in before or ()}
    if len(words) > _SUMMARY_WORDS:  # a wordnet has thousands that no text has said anything of
        shown = [x for x in words if x.contexts and x != old.get(x.lemma)][:_SUMMARY_WORDS]
    parts = [inventory(shown)] if shown else []
    if rest := len(words) - len(shown):
        whole = f"{rest:,} words and phrases have {len(model.senses):,} senses"
        count = f"… and {rest:,} more words" if shown else whole
        parts.append(f"{count}. `wsd-em senses` lists them all.")
    parts += map(one_line, remarks)
    if before is not None:
        parts += _changes(before, model.words)
    return "\n".join(parts)


def _changes(old_words: list[Word], new_words: list[Word]) -> Iterator[str]:
    old, new = (
        {(word.lemma, sense.id): sense for word in words for sense in word.senses}
        for words in (old_words, new_words)
    )
    kept = [key for key in new if key in old]
    emptied = [key for key in kept if new[key].share < _NO_SHARE <= old[key].share]
    names = {key: sense.name for key, sense in (old | new).items()}
    for title, keys in (
        ("Kept", kept),
        ("Added", [key for key in new if key not in old]),
        ("Retired", [key for key in old if key not in new]),
        *[("Left with hardly a line", emptied)] * bool(emptied),
    ):
        shown = [(key[0], names[key]) for key in keys]
        if keys is kept and len(keys) > _SUMMARY_WORDS:
            yield f"{title} ({len(keys):,})"
            continue
        listed = ", ".join(x if x.startswith(lemma) else f"{x} ({lemma})" for lemma, x in shown)
        yield f"{title} ({len(keys):,}): {listed or 'none'}"


def score_table(scores: dict[str, Any]) -> str:
    def row(name: str, part: dict[str, Any]) -> list[object]:
        cells = [f"{part[key]:.3f} ({part['baseline'][key]:.3f})" for key in _TITLES]
        return [name, part["labels"], part["coverage"], *cells]

    rows = [row(lemma, word) for lemma, word in scores["words"].items()]
    rows.append(row("ALL", scores))
    if scores["trained_on"] and scores["unseen"]:
        rows.append(row("UNSEEN", scores["unseen"]))
    parts = [
        table([["word", "labels", "coverage", *_TITLES.values()], *rows]),
        "\nIn brackets, the baseline: the most frequent sense, or one cluster for induced senses.",
    ]
    parts.append(_overlap(scores))
    if not all(word["named"] for word in scores["words"].values()):
        parts.append("Induced senses are matched one to one with the labels for accuracy and F1.")
    if scores["by_min_prob"]:
        parts.append(f"Calibration error: {scores['calibration_error']:.3f}\n")
        parts.append(
            table([scores["by_min_prob"][0], *(r.values() for r in scores["by_min_prob"])])
        )
    return "\n".join(parts)


def _overlap(scores: dict[str, Any]) -> str:
    seen, total = scores["trained_on"], scores["labels"]
    count = f"The model was trained on the labels of {seen:,} of the {total:,} gold lines."
    if not seen:
        return count
    if scores["unseen"]:
        return f"{count} UNSEEN leaves those out, and is the score to trust."
    return f"{count} So these scores say nothing about new text."
