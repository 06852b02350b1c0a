"""Collect: put the sources into a workbench, so that no fit needs the corpus again."""

from dataclasses import replace
from functools import partial
from itertools import islice

from ...arrays import Array
from ...context.targets import TargetFinder
from ...context.tokens import word_keys
from ...corpus.headwords import Target
from ...errors import WsdError
from ...model.schema import Finding
from ...settings import VECTOR_MODES, Settings
from ...workbench.store import Workbench
from ..changes import Changes
from .finding import follow_labels, only_for, with_targets
from .function_words import without_function_words
from .inputs import Inputs
from .joining import join_samples, rows_by_word
from .knowledge import Knowledge
from .labels import check_lineage
from .lexicon import (
    LexiconFor,
    StopList,
    add_top_layer,
    by_frequency,
    change_teacher,
    commonest_keys,
    learn_lexicon,
    lexicon_for,
    stop_list,
)
from .names import FEWEST_COMMON, allow_namesakes
from .picking import frequent_words
from .reviews import take_steps, unstored_lines
from .sampling import lowest, sample
from .storing import is_wider, store_samples
from .styles import FEW_WORDS, learn_styles
from .survey import NAME_SHARE
from .synsets import Synsets, check_against_wordnet, listed_requests, worth_fitting
from .targets import requests_of, unusable_words
from .topping_up import pool_size, top_up


def collect(bench: Workbench, inputs: Inputs, settings: Settings) -> Changes:
    """Add the inputs to the workbench, and return what must be fitted."""
    check_lineage(bench, inputs)
    reviewed = list(unstored_lines(bench, inputs.label_options.steps))
    changes = _take_reviews(bench, inputs)
    known = Knowledge(bench, inputs, settings, changes)
    widens = bool(known.before) and is_wider(settings, bench.settings)
    _store_settings(known)
    known.add_named_words()
    known.add_labels()
    known.add_reviewed_lines(reviewed)
    known.attach_undescribed()
    known.add_dictionary_lines()
    if synsets := inputs.concepts and Synsets(known, inputs.concepts):
        synsets.list_words()
    listed = bench.wordnet.lemmas()
    check_against_wordnet(known, listed)

    stop_words, picked = _stop_words(known), not known.words
    if known.before:
        finding = _settle_targets(known, stop_words, picked)
    else:
        learn = partial(learn_lexicon, inputs, known.spools, stop_words, settings)
        with inputs.workers.meanwhile(learn) as learned:
            finding = _settle_targets(known, stop_words, picked)
            bench.lexicon = learned()
    for lemma in listed & changes.requests.keys():
        changes.requests[lemma] = listed_requests(known.words[lemma], changes.requests[lemma])
    if synsets and not known.before:
        finding = without_function_words(finding, synsets.headwords, known.targets, inputs)
    lexicon_of = _learn_styles(known)
    counts = _sample_text(known, finding, stop_words, lexicon_of, picked)

    found = worth_fitting(known, listed, rows_by_word(known))
    _skip_unusable(known, found, listed, picked)
    samples = join_samples(known, found, counts, renew=widens)
    bench.finding = only_for(finding, (x for x in known.words if x not in changes.skipped))
    store_samples(bench, samples, known.chunks, inputs.workers)
    if synsets:
        synsets.encode(bench.sample_sizes())
        changes.new_text |= synsets.listed.keys() if synsets.uses else set()
        changes.find_hints = synsets.encode_candidates
    return changes


def _skip_unusable(
    known: Knowledge, found: dict[str, Array], listed: set[str], picked: bool
) -> None:
    """Note the new words that have nothing to learn from. If that is all of them, raise."""
    new = [lemma for lemma in known.words if lemma not in known.before and lemma not in listed]
    known.changes.skipped = skipped = unusable_words(
        new, found, known.inputs, known.settings, picked=picked, retraining=bool(known.before)
    )
    if len(skipped) == len(known.words):
        reasons = "; ".join(f"{word}: {why}" for word, why in islice(skipped.items(), 5))
        raise WsdError(f"No target has anything to learn from. {reasons}.")


def _take_reviews(bench: Workbench, inputs: Inputs) -> Changes:
    """Log the steps and the edits of senses that came with the labels."""
    changes = take_steps(bench, inputs.label_options.steps, inputs.nlp.vocab, inputs.workers)
    changes.first_unmarked = bench.log.size + 1
    for edit, place in inputs.label_options.edits:
        try:
            bench.apply(bench.word(edit.word).with_ids(edit))
        except WsdError as error:
            raise WsdError(f"{place}: {error}") from None
    changes.notes.update(inputs.notes)
    return changes


def _store_settings(known: Knowledge) -> None:
    bench, settings = known.bench, known.settings
    if known.before and settings.teacher != bench.settings.teacher:
        change_teacher(bench, settings)
    if settings.encoder_layers == "auto":
        has_glosses = known.inputs.entries or known.inputs.concepts
        settings = replace(settings, encoder_layers="both" if has_glosses else "inner")
    if known.inputs.concepts and settings.encoder_layers != "both":
        settings = add_top_layer(bench, settings)
    # Named vectors become the model's own, and it keeps no path.
    is_named = settings.vectors not in VECTOR_MODES
    bench.settings = replace(settings, vectors="learn") if is_named else settings


def _stop_words(known: Knowledge) -> StopList:
    """Return the stop list, and store the commonest words if there are none yet."""
    bench, settings = known.bench, known.settings
    terms = by_frequency([getattr(spool, settings.terms) for spool in known.spools])
    if terms and bench.get("commonest") is None:
        bench.put("commonest", commonest_keys(terms))
    if known.before:
        return StopList(bench.get("stop_keys"))
    return stop_list(known.inputs.nlp, settings, terms)


def _settle_targets(known: Knowledge, stop_words: StopList, picked: bool) -> Finding:
    """Note what is asked of each target. Returns the tables by which they are all found."""
    inputs, settings = known.inputs, known.settings
    for lemma in frequent_words(inputs, settings, stop_words) if picked else ():
        known.targets[known.word(lemma).lemma].append(Target(lemma))
    everyone = {lemma: known.targets.get(lemma, []) for lemma in known.words}
    finding = with_targets(
        known.bench.finding, everyone, known.before, known.forms, inputs, stop_words
    )
    allow_namesakes(finding.homographs, word_keys(known.in_dictionary))
    if settings.names:
        finding.homographs["name"] = 0
    follow_labels(finding, stop_words.keys, known.labelled_words())
    for lemma, targets in known.targets.items():
        uses, tagged = inputs.corpus.lemmas[lemma], inputs.corpus.names[lemma]
        is_name = tagged > NAME_SHARE * uses and uses - tagged < FEWEST_COMMON
        names = settings.names or is_name or " " in lemma
        known.changes.requests[lemma] = requests_of(
            targets, known.before.get(lemma), names=names, picked=picked
        )
    return finding


def _learn_styles(known: Knowledge) -> LexiconFor | None:
    """Learn the styles of the corpus's sources.

    Returns what gives a chunk's words their vectors, if there is a corpus and there are vectors.
    """
    bench, inputs, settings = known.bench, known.inputs, known.settings
    if not (inputs.corpus.size and (lexicon := bench.lexicon).vectors):
        return None
    lexicon_of = partial(lexicon_for, lexicon, inputs.nlp.vocab)
    if settings.source:
        named = known.words if len(known.words) <= FEW_WORDS else ()
        bench.styles = learn_styles(
            inputs.corpus.chunks, lexicon_of, settings.source, named, bench.styles
        )
    return lexicon_of


def _sample_text(
    known: Knowledge,
    finding: Finding,
    stop_words: StopList,
    lexicon_of: LexiconFor | None,
    picked: bool,
) -> dict[str, int]:
    """Draw occurrences from the corpus, and from around the labels. Returns the corpus's counts."""
    inputs, settings, words = known.inputs, known.settings, list(known.words.values())
    if not (inputs.corpus.size if known.before else settings.method == "em"):
        return {}
    pos_bits = [word.pos_bits for word in words]
    for number, word in enumerate(words):
        for request in known.changes.requests.get(word.lemma, ()):
            pos_bits[number] |= request.pos_bits
    decided = known.bench.log.decided(words)
    finder = TargetFinder(list(known.words), pos_bits, finding, stop_words.keys, decided)
    pooling = settings
    if lexicon_of and not picked:
        pooling = replace(settings, max_contexts=pool_size(len(words), settings))
    for first_chunk, spool in ((0, inputs.labels), (len(inputs.labels.chunks), inputs.corpus)):
        chunks = list(enumerate(spool.chunks, first_chunk))
        rows, labelled, counts = sample(chunks, finder, pooling, inputs.workers)
        if lexicon_of:
            top_up(rows, known.chunks, lexicon_of, settings)
        known.rows += [lowest(rows, settings.max_contexts), labelled]
    return dict(zip(known.words, counts.tolist(), strict=True))
