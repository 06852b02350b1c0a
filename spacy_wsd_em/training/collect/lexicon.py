"""What all words share: the stop list and the word vectors."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, islice
from typing import TYPE_CHECKING

import numpy as np
from spacy.language import Language
from spacy.strings import hash_string  # type: ignore[attr-defined]
from spacy.vocab import Vocab

from ...arrays import Array, find, offsets, pick, unit_rows
from ...context.cooccurrence import learn_narrow, learn_vectors, neighbour_codes
from ...context.named_vectors import reduced_vectors
from ...context.stop_words import language_stop_words
from ...context.tokens import CAPITALISED, SENTENCE, WORD, word_keys
from ...context.vectors import centre, fingerprint, look_up_vectors, with_vectors
from ...context.views import costly_views, view_revisions
from ...context.views.encoder import TeacherView
from ...errors import WsdError
from ...model.near_duplicates import DistinctSentenceCounter
from ...model.sense_model import Lexicon, WordVectors, no_narrow
from ...morphology.lists import frequencies
from ...settings import VECTOR_MODES, Settings
from ...text import normalise
from ...workbench.store import Workbench
from ..workers import Workers
from .spool import Chunk, Spool

if TYPE_CHECKING:
    from .inputs import Inputs

MAX_VECTORS = 100_000  # learned ones; a pipeline's cost only a rarity, so twice as many are kept
SMALL_TEXT = 100_000  # tokens; below this, words that occur once help to learn the others' vectors
# Distinct sentences that a word needs for a key in the lexicon. With 3, small texts lose accuracy.
MIN_VECTOR_SENTENCES = 2
# The commonest words make dull telling words: this share of the vocabulary, up to this many.
COMMON_SHARE, MAX_COMMON = 0.02, 300
_DIGIT = re.compile(r"\d")

LexiconFor = Callable[[Chunk], Lexicon]


class StopList:
    """Stop words, known by their hashes."""

    def __init__(self, keys: Array) -> None:
        self.keys = np.unique(keys)
        self._keys = set(keys.tolist())

    def __contains__(self, word: object) -> bool:
        return hash_string(word) in self._keys


def stop_list(nlp: Language, settings: Settings, terms: dict[str, int]) -> StopList:
    """Return the stop list that the settings ask for. `terms` is ordered by frequency."""
    choice = settings.stop_words
    if choice is None:
        return StopList(word_keys(language_stop_words(nlp.lang or "", nlp.Defaults.stop_words)))
    words = islice(terms, choice) if isinstance(choice, int) else map(normalise, choice)
    return StopList(word_keys(words))


def by_frequency(counts: Sequence[Counter[str]]) -> dict[str, int]:
    """Return the summed counts, most frequent first, without the words that hold a number."""
    total: Counter[str] = Counter()
    for part in counts:
        total.update(part)
    words = (pair for pair in total.items() if not _DIGIT.search(pair[0]))
    return dict(sorted(words, key=lambda pair: (-pair[1], pair[0])))


def commonest_keys(terms: dict[str, int]) -> Array:
    return word_keys(islice(terms, min(MAX_COMMON, math.ceil(1 + COMMON_SHARE * len(terms)))))


def uses_pipeline_vectors(nlp: Language, settings: Settings) -> bool:
    if settings.vectors == "pipeline" and not fingerprint(nlp.vocab):
        raise WsdError('The pipeline has no word vectors. Set vectors = "learn", or use another.')
    wanted = settings.vectors_weight > 0 and settings.vectors in ("auto", "pipeline")
    return wanted and fingerprint(nlp.vocab) is not None


def learn_lexicon(
    inputs: Inputs, spools: Sequence[Spool], stop_words: StopList, settings: Settings
) -> Lexicon:
    """Return the lexicon, with word vectors from the pipeline or from the spools' text.

    A guessed word can be tested against its keys. So a word of the text gets one only if it is in
    `MIN_VECTOR_SENTENCES` distinct sentences, or in the dictionary, which has only a few per sense.
    """
    select_common = partial(_select_common_words, spools, settings, inputs.workers)
    stop_keys = stop_words.keys
    if isinstance(settings.stop_words, int):
        terms = by_frequency([getattr(spool, settings.terms) for spool in spools])
        field = "lemma" if settings.terms == "lemmas" else "form"
        stop_keys = np.sort(word_keys(select_common(islice(terms, settings.stop_words), field)))
    lexicon = Lexicon(stop_keys, None, inputs.annotator.lemmatizer)
    lexicon.revisions = view_revisions(settings)
    lemmas = by_frequency([spool.lemmas for spool in spools])
    counts = {word: count for word, count in lemmas.items() if word not in stop_words}
    if counts and uses_pipeline_vectors(inputs.nlp, settings):
        words = select_common(islice(counts, 2 * MAX_VECTORS), "lemma")
        table, mean = centre(look_up_vectors(inputs.nlp.vocab, words))
        lexicon.vectors = _sorted(words, counts, table)._replace(table=mean[None])
        lexicon.pipeline_vectors = fingerprint(inputs.nlp.vocab)
    elif counts and settings.vectors_weight:
        key = settings.dimensions, settings.vector_tokens, stop_words.keys.tobytes()
        if key not in inputs.learned_vectors:
            inputs.learned_vectors[key] = _learn(spools, counts, settings, inputs.workers)
        # Rare words have served as contexts for the others, and are dropped only now.
        common_words = select_common(islice(counts, MAX_VECTORS), "lemma")
        dictionary_lemmas = _list_dictionary_lemmas(inputs, spools)
        lexicon.vectors = _filter_vectors(
            inputs.learned_vectors[key], common_words + dictionary_lemmas
        )
        if settings.vectors not in VECTOR_MODES:
            # A rare word of the public list gets the same row as one that the text lacks.
            counts = {word: counts[word] for word in common_words}
            words = [*common_words, *dictionary_lemmas, *frequencies(inputs.lang)]
            words = [x for x in dict.fromkeys(words) if x.isalpha() and x not in stop_words]
            table = reduced_vectors(
                inputs.named_vectors(settings.vectors), words, settings.dimensions
            )
            named = _sorted(words, {word: counts.get(word, 1) for word in words}, table)
            lexicon.vectors = _side_by_side(named, lexicon.vectors)
    return lexicon


def lexicon_for(lexicon: Lexicon, vocab: Vocab, chunk: Chunk) -> Lexicon:
    """Return a lexicon that has the vectors of the chunk's words."""
    lemmas = chunk.strings()["lemmas"] if lexicon.pipeline_vectors else ()
    return with_vectors(lexicon, vocab, map(normalise, lemmas))


def _side_by_side(named: WordVectors, learned: WordVectors | None) -> WordVectors:
    """Return the words of `named`, each with both of its vectors."""
    if learned is None:
        return named
    rows = find(learned.keys, named.keys)
    table, narrow = (own[rows] * (rows >= 0)[:, None] for own in learned[2:])
    return named._replace(table=unit_rows(np.hstack([named.table, table])), narrow=narrow)


def _learn(
    spools: Sequence[Spool], counts: dict[str, int], settings: Settings, workers: Workers
) -> WordVectors | None:
    size = sum(spool.size for spool in spools)
    share = _get_sample_share(spools, settings)
    least = (1 if size < SMALL_TEXT else 2) / share
    words = [word for word, count in counts.items() if count >= least][:MAX_VECTORS]
    chunks = [chunk for spool in spools for chunk in spool.chunks]
    with workers.bar("Learning word vectors", "steps", len(chunks) + 1) as bar:
        parts = []
        keys = word_keys(words)
        draw = partial(_draw_sentences, keys=keys, order=keys.argsort(), share=share)
        for part in workers.map(draw, chunks, here=workers.are_few(chunks)):
            parts.append(part)
            bar.update()
        text, hashes, opens, codes = map(np.concatenate, zip(*parts, strict=True))
        sentences = opens.cumsum() - 1
        first = np.zeros(opens.sum(), bool)
        first[np.unique(hashes, return_index=True)[1]] = True
        kept = first[sentences]
        learn = partial(learn_vectors, words, text[kept], sentences[kept])
        [table] = workers.map(learn, [settings.dimensions], here=True)
        learn = partial(learn_narrow, words, text[kept])
        [narrow] = workers.map(learn, [codes[kept]], here=True)
        bar.update()
    return None if table is None else _sorted(words, counts, table, narrow)


def _filter_vectors(vectors: WordVectors | None, words: list[str]) -> WordVectors | None:
    """Return the rows of `vectors` that belong to `words`, or None if there are none."""
    if vectors is None:
        return None
    is_kept = np.isin(vectors.keys, word_keys(words))
    return WordVectors(*(array[is_kept] for array in vectors)) if is_kept.any() else None


def _list_dictionary_lemmas(inputs: Inputs, spools: Sequence[Spool]) -> list[str]:
    """Return the sorted lemmas of the dictionary's glosses and examples."""
    text_spools = inputs.labels, inputs.corpus, inputs.background
    others = [spool for spool in spools if not any(spool is other for other in text_spools)]
    return sorted({lemma for spool in others for lemma in spool.lemmas})


def _get_sample_share(spools: Sequence[Spool], settings: Settings) -> float:
    """Return the share of the sentences that holds about `settings.vector_tokens` tokens."""
    return min(1.0, settings.vector_tokens / sum(spool.size for spool in spools))


def _select_common_words(
    spools: Sequence[Spool], settings: Settings, workers: Workers, words: Iterable[str], field: str
) -> list[str]:
    """Return the `words` that are in `MIN_VECTOR_SENTENCES` distinct sampled sentences, in order.

    `field` is the token field that they are compared with: "lemma" or "form".
    """
    words = list(words)
    if not words:
        return []
    chunks = [chunk for spool in spools for chunk in spool.chunks]
    share = _get_sample_share(spools, settings)
    read = partial(_read_token_columns, keys=word_keys(words), field=field, share=share)
    parts = workers.map(read, chunks, here=workers.are_few(chunks))
    word_ids, form_keys, kinds, lengths = map(np.concatenate, zip(*parts, strict=True))
    counter = DistinctSentenceCounter(
        form_keys=form_keys,
        is_word=kinds >= WORD,
        is_capitalised=kinds == CAPITALISED,
        sentence_bounds=offsets(lengths),
    )
    positions = np.flatnonzero(word_ids >= 0)
    sentence_counts = counter.count_sentences(word_ids[positions], positions, len(words))
    return list(compress(words, sentence_counts >= MIN_VECTOR_SENTENCES))


def _read_token_columns(chunk: Chunk, keys: Array, field: str, share: float) -> tuple[Array, ...]:
    """Return the sampled tokens' indices in `keys` (or -1), form hashes and kinds.

    The fourth array has the sampled sentences' lengths. A token with a digit has kind 0.
    """
    tokens = chunk.tokens()
    types = tokens.types
    lengths = np.diff(tokens.bounds(SENTENCE))
    is_sampled = chunk.drawn(share, 0)
    type_ids = tokens.type_ids[is_sampled.repeat(lengths)]
    order = keys.argsort()
    return (
        pick(order, find(keys[order], types[field])).astype(np.int32)[type_ids],
        types["form"].astype(np.uint32)[type_ids],
        (types["kind"] * ~types["has_digit"])[type_ids],
        lengths[is_sampled],
    )


def _draw_sentences(chunk: Chunk, keys: Array, order: Array, share: float) -> tuple[Array, ...]:
    """Return the words of some sentences, their hashes and starts, and the words' neighbours."""
    tokens, hashes = chunk.tokens(), chunk.array("sentence_hashes")
    sentences = np.arange(len(hashes)).repeat(np.diff(tokens.bounds(SENTENCE)))
    words = pick(order, find(keys[order], tokens.types["lemma"]))[tokens.type_ids]
    kept = (words >= 0) & chunk.drawn(share, 0)[sentences]
    opens = np.diff(sentences[kept], prepend=-1) > 0
    return (
        words[kept].astype(np.int32),
        hashes[sentences[kept][opens]],
        opens,
        neighbour_codes(tokens, np.flatnonzero(kept)),
    )


def _sorted(
    words: list[str], counts: dict[str, int], table: Array, narrow: Array | None = None
) -> WordVectors:
    keys, sizes = word_keys(words), np.array([counts[word] for word in words])
    # Inverse document frequency, with about ten content words to a document
    rarity = np.log1p(sizes.sum() / (10 * sizes)).astype(np.float32)
    order = keys.argsort()
    return WordVectors(
        keys[order],
        rarity[order],
        table[order],
        no_narrow(keys) if narrow is None else narrow[order],
    )


def change_teacher(bench: Workbench, settings: Settings) -> None:
    """Forget what an earlier teacher gave, and note the revision of the new one, if any."""
    if bench.wordnet and not settings.encoder:
        raise WsdError("The teacher has read this model's wordnet, so it cannot change.")
    name, revisions = TeacherView.name, bench.get("revisions")
    revisions.pop(name, None)
    if settings.teacher:
        revisions[name] = TeacherView().revision(settings)
    bench.put("revisions", revisions)
    bench.sentences.forget_vectors(name)


def add_top_layer(bench: Workbench, settings: Settings) -> Settings:
    """Return settings under which an encoder also reads its top layer, as a wordnet needs.

    The stored weights are widened to match, and give the same scores as before.
    """
    if settings.encoder and settings.encoder_layers == "last":
        raise WsdError('A wordnet needs encoder_layers = "both". Train a new model with that.')
    for view in costly_views(settings, training=True):
        bench.sentences.forget_vectors(view.name)
    lemmas = list(bench.words()) if settings.encoder else []
    light_width = bench.blank_weights()[1] if lemmas else 0
    for lemma in lemmas:
        if classifier := bench.classifier(lemma):
            light, inner = np.hsplit(classifier.dense, [light_width])
            dense = np.hstack([light, 2**0.5 * inner, np.zeros_like(inner)])
            bench.put_classifier(lemma, classifier._replace(dense=dense))
    return replace(settings, encoder_layers="both")
