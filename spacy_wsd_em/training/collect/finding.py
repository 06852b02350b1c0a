"""Make the tables by which the targets are found, in the corpus now and in any text later."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from ...arrays import Array
from ...context.homographs import Homographs
from ...context.tokens import word_keys
from ...corpus.headwords import Target
from ...model.schema import Finding
from .forms import Forms
from .grammar import learn_clues
from .homographs import HomographTable, believe
from .inputs import Inputs
from .lexicon import StopList
from .phrases import clitic_keys, phrase_parts
from .spool import Chunk


def with_targets(
    old: Finding,
    targets: Mapping[str, Sequence[Target]],
    known: Collection[str],
    forms: Forms,
    inputs: Inputs,
    stop_words: StopList,
) -> Finding:
    """Return the tables with what the labels teach, and with the targets that are not `known`."""
    new = [lemma for lemma in targets if lemma not in known]
    # Some tokenizers cut at a hyphen.
    phrases = [
        x for x in new if " " in x or ("-" in x and len(inputs.annotator.apart.tokenizer(x)) > 1)
    ]
    words = set(new).difference(phrases)
    guesses = forms.guesses(words)
    finding = old._replace(aliases=forms.aliases(words, guesses, targets, stop_words, old.aliases))
    if phrases:
        inflections = inputs.concepts.inflections if inputs.concepts else ()
        parts = phrase_parts(phrases, inputs.annotator, inputs.lang, stop_words, inflections)
        finding = finding._replace(
            parts=np.append(old.parts, parts), clitics=clitic_keys(inputs.lang)
        )
    if not (new and (light := inputs.annotator.light)):
        return finding
    tags = {
        lemma: {x.pos for x in own} if all(x.pos for x in own) else set()
        for lemma, own in targets.items()
    }
    guessed: dict[str, list[str]] = {word: [] for word in words}
    for (form, _), options in guesses.items():
        for target in options:
            guessed[target].append(form)
    table = HomographTable(light, inputs.survey, stop_words, tags)
    rows = np.append(table.rows(guessed), old.homographs)
    finding = finding._replace(homographs=rows[np.unique(rows["form"], return_index=True)[1]])
    needs_clues = np.count_nonzero(rows["own"] + rows["other"], axis=1) > 1
    needs_clues |= rows["name"].any(axis=1) & (rows["own"][:, 1:] > 0).any(axis=1)
    if len(old.clues) or not (needs_clues.any() or finding.parts["is_doubtful"].any()):
        return finding
    return finding._replace(clues=learn_clues(inputs.survey, light.readings, stop_words.keys))


def follow_labels(
    finding: Finding, stop_keys: Array, labelled: Iterable[tuple[Chunk, Array, list[str]]]
) -> None:
    """Make the finder take each chunk's labelled positions for their lemmas."""
    homographs = Homographs(finding.homographs, finding.clues, stop_keys)
    for chunk, positions, lemmas in labelled if len(finding.homographs) else ():
        believe(homographs, chunk.tokens(), positions, word_keys(lemmas))


def only_for(finding: Finding, lemmas: Iterable[str]) -> Finding:
    """Return the tables without what finds other targets than these."""
    keys, homographs = word_keys(lemmas), finding.homographs.copy()
    is_gone = ~np.isin(homographs["target"], keys)
    homographs["other"] += homographs["own"] * is_gone
    homographs["own"][is_gone] = homographs["target"][is_gone] = 0
    aliases, parts = (x[np.isin(x["target"], keys)] for x in (finding.aliases, finding.parts))
    is_used = homographs["target"].any(axis=1) | np.isin(homographs["lemma"], keys)
    is_used |= np.isin(homographs["form"], aliases["form"])
    return finding._replace(aliases=aliases, homographs=homographs[is_used], parts=parts)
