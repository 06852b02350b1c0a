"""A collection's work with wordnets: list the words, encode their concepts, and find hints."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from ...arrays import Array
from ...corpus.concepts import Concepts, names_a_synset
from ...corpus.wordnet import WordnetSense
from ...errors import WsdError
from ...model.inventory import Word
from ...model.synsets import WORD_REMOVED
from ...model.task import Request
from ...workbench.wordnet import ListedSense
from ..hints import undefined
from .concepts import encode_concepts, word_likeness
from .inflected import mere_forms, shared_forms
from .knowledge import Knowledge
from .wordnet import Headwords, borrowed_senses, list_synsets, with_tags

UNDEFINED = "senses have no definition in any of the wordnets: add an English one with --wordnet"
NOT_LISTED = "words got no synsets: the wordnet lacks them"
COMMON_CONCEPTS = 25_000  # that hints come from, unless the words are narrowed
TELLING_WORDS = 8  # of a sense, whose own concepts are candidates for its hints


class Synsets:
    def __init__(self, known: Knowledge, concepts: Concepts) -> None:
        self.known, self.concepts, self.bench = known, concepts, known.bench
        self.uses = known.inputs.synset_labels.uses if known.inputs.synset_labels else {}
        self.counts = {key: len(lines) for key, lines in self.uses.items()}
        self.headwords = Headwords(concepts, known.inputs.annotator.spell)
        self.listed: dict[str, list[ListedSense]] = {}

    def list_words(self) -> None:
        """Give synsets to the named words, or else to all; but not to those described otherwise."""
        known, notes = self.known, self.known.changes.notes
        is_all = known.settings.words is None and not known.before
        lemmas: Mapping[str, object] = known.words
        if not known.before:
            self.headwords.mere = mere_forms(self.headwords, known.inputs.annotator.light)
        if is_all:
            self.headwords.shared = shared_forms(self.headwords, known.inputs.annotator.light)
            lemmas = {**known.words, **self.headwords, **self.headwords.shared}
            notes.update(self.headwords.notes)
        # A reflexive verb is also found where its "se" is not.
        verbs = [x.removesuffix(" se") for x in lemmas if is_all and x.endswith(" se")]
        described = {*known.before, *known.in_dictionary}
        for lemma in dict.fromkeys([*lemmas, *(verb for verb in verbs if " " not in verb)]):
            self._list(lemma, self.headwords.senses_of(lemma, lemmas), lemma in described)
        has_senses = self.listed or any(word.senses for word in known.words.values())
        if not (has_senses or known.before or known.inputs.corpus.size):
            raise WsdError(self._why_nothing())
        notes.add("labels name synsets, and teach them", count=sum(self.counts.values()))
        keys = {sense.concept for senses in self.listed.values() for sense in senses}
        notes.add(UNDEFINED, count=sum(not self.concepts[key].definition for key in keys))
        self.bench.wordnet.put_senses(self.listed.items())

    def _list(self, lemma: str, senses: list[tuple[WordnetSense, bool]], is_known: bool) -> None:
        """List a word's synsets. One that `is_known` keeps its senses, unless those are synsets."""
        known, targets = self.known, self.known.targets.get(lemma, [])
        senses, old = with_tags(senses, targets), known.words.get(lemma, Word(lemma))
        if by_labels := borrowed_senses(old, self.concepts):
            ids = {sense.synset.id for sense, _ in senses}
            senses += [pair for pair in by_labels if pair[0].synset.id not in ids]
        has_others = old.senses and is_known
        if senses and (by_labels or not has_others):
            word = known.word(lemma)
            earlier = self.bench.wordnet.senses(lemma) if has_others else []
            self.listed[lemma] = list_synsets(
                word, senses, self.headwords, self.counts, earlier, is_named=bool(targets)
            )
            if any(sense.word[0].isupper() for sense, _ in senses):
                known.in_dictionary.add(lemma)
        elif lemma in known.words and not (senses or old.senses) and self.concepts.own:
            known.changes.notes.add(NOT_LISTED, lemma)

    def encode(self, with_contexts: Iterable[str]) -> None:
        """Encode what the listed words need. A lone synset is needed only to judge contexts."""
        judged = set(with_contexts)
        words = (x for lemma, x in self.listed.items() if len(x) > 1 or lemma in judged)
        keys = {sense.concept for senses in words for sense in senses}
        self._encode(keys if self.uses else keys - self.bench.wordnet.encoded())
        ambiguous = [lemma for lemma, senses in self.listed.items() if len(senses) > 1]
        scores = word_likeness(self.bench, ambiguous, self.known.inputs.workers)
        for lemma, own in zip(ambiguous, scores, strict=True):
            pairs = zip(self.listed[lemma], (-WORD_REMOVED * own).tolist(), strict=True)
            self.bench.wordnet.put_senses([(lemma, [x._replace(bias=bias) for x, bias in pairs])])

    def encode_candidates(self, words: Iterable[Word]) -> None:
        """Encode the concepts that the words' induced senses may be."""
        keys = {key for word in words for key in self._candidates(word)}
        if self.known.settings.words is None or not self.concepts.own:
            wordnets = self.concepts.own or self.concepts.others
            pool = (self.concepts.named[id] for wordnet in wordnets for id in wordnet.synsets)
            keys |= {x.key for x in sorted(pool, key=lambda x: -x.count)[:COMMON_CONCEPTS]}
        self._encode(keys - self.bench.wordnet.encoded())

    def _encode(self, keys: set[str]) -> None:
        encode_concepts(self.bench, self.concepts, keys, self.uses, self.known.inputs.workers)

    def _candidates(self, word: Word) -> set[str]:
        """Return its own concepts, its translations', its telling words', and their relatives."""
        if not (senses := undefined(word)):
            return set()
        telling = (x for sense in senses for x in sense.telling_words[:TELLING_WORDS])
        own, near = (
            [self.concepts.named[s.synset.id] for x in lemmas for s in self.headwords.get(x, ())]
            for lemmas in ([word.lemma], telling)
        )
        words = (x for concept in own for synset in concept.synsets for x in synset.words)
        translated = (key for other in words for key in self._foreign.get(other, ()))
        related = (key for concept in own + near for key in list(concept.related)[:TELLING_WORDS])
        return {*(concept.key for concept in own + near), *translated, *related}

    @cached_property
    def _foreign(self) -> dict[str, list[str]]:
        """The keys of each word's concepts, in the wordnets of other languages."""
        keys = defaultdict(list)
        for sense in (sense for wordnet in self.concepts.others for sense in wordnet.senses):
            keys[sense.word].append(self.concepts.named[sense.synset.id].key)
        return keys

    def _why_nothing(self) -> str:
        if self.concepts.own:
            return "The wordnet has none of these words. Name others, or give a corpus."
        return (
            f"No wordnet is of the model's language, {self.known.inputs.lang}. Add one, or name "
            "another language with --lang."
        )


def check_against_wordnet(known: Knowledge, listed: set[str]) -> None:
    """Refuse what would silently give a wordnet's model a word, or a sense, that is no synset."""
    again = "Name the model's wordnets again with --wordnet"
    is_at_hand = known.inputs.concepts is not None
    for lemma, word in known.words.items() if listed or is_at_hand else ():
        if lemma not in known.before and not is_at_hand:
            raise WsdError(f"{lemma} is a new word, which needs its synsets. {again}.")
        old = known.before[lemma].ids if lemma in known.before else ()
        for sense in word.senses:
            if not sense.gloss and sense.id not in old and names_a_synset(sense.id):
                fault = f"The label {sense.id} is none of the synsets of {lemma}"
                cure = "No wordnet has it" if is_at_hand else f"{again}, if it is another's"
                raise WsdError(f"{fault}. {cure}.")


def listed_requests(word: Word, requests: list[Request]) -> list[Request]:
    """Return the requests of a wordnet's word, which covers only its synsets' parts of speech."""
    return [request._replace(pos_bits=word.pos_bits) for request in requests]


def worth_fitting(known: Knowledge, listed: set[str], found: dict[str, Array]) -> dict[str, Array]:
    """Return the rows without those of the wordnet's words that are too rare to cluster."""
    settings, fitted = known.settings, known.bench.sample_sizes()
    wanted = {*fitted, *known.targets, *known.changes.required}
    others = sorted(
        (x for x in found if x in listed and x not in wanted), key=lambda x: -len(found[x])
    )
    common = [x for x in others if len(found[x]) >= min(settings.min_count, settings.max_contexts)]
    rare = set(others).difference(common[: settings.max_words])
    return {lemma: rows for lemma, rows in found.items() if lemma not in rare}
