"""How many of PARSEME Croatian's idioms and light-verb phrases are among the 20 suggestions."""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple
from zlib import crc32

from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

from common import arguments, background, percent, show, train
from datasets import parseme
from finding import as_headword, marked_phrases, one_sense_each
from spacy_wsd_em.context.stop_words import language_stop_words
from spacy_wsd_em.corpus.reading import Annotator
from spacy_wsd_em.pipeline.assembly import from_config
from spacy_wsd_em.pipeline.component import find_tagger
from spacy_wsd_em.pipeline.folders import Opened
from spacy_wsd_em.report.entries import entries
from spacy_wsd_em.training.collect.forms import Forms

SUGGESTIONS, FEWEST_USES = 20, 5
NLP = from_config()
NLP.remove_pipe("wsd_em")
lemmatize = cache(NLP.get_pipe("lemmatizer").lemmatize)
STOP_WORDS = set(language_stop_words("hr", NLP.Defaults.stop_words)) - {"imati", "nemati"}


class Gold(NamedTuple):
    name: str
    words: dict[str, set[str]]  # each content word's lemma, and all that may stand for it
    marked: int  # times in PARSEME

    @property
    def is_held_out(self) -> bool:
        return crc32(" ".join(sorted(self.words)).encode()) % 2 == 1

    def is_among(self, suggestions) -> bool:
        """Whether a suggestion has its content words and no others. Prepositions do not count."""
        for suggestion in suggestions:
            words = [{x, lemmatize(x)} for x in suggestion.split()]
            own = [x for x in words if any(x & known for known in self.words.values())]
            has_all = all(any(x & known for x in own) for known in self.words.values())
            if has_all and all(x in own or x & STOP_WORDS for x in words):
                return True
        return False


def gold_phrases(sentences) -> list[Gold]:
    """Those with two content words or more: a list of pairs could not have the others."""
    names, spellings = defaultdict(Counter), defaultdict(lambda: defaultdict(set))
    for kind, tokens in (pair for sentence in sentences for pair in marked_phrases(sentence)):
        content = [t for t in tokens if t["upos"] in ("NOUN", "VERB", "ADJ", "ADV")]
        key = tuple(sorted({token["lemma"].lower() for token in content}))
        if kind.startswith(("VID", "LVC")) and len(key) > 1:
            names[key][as_headword(tokens)] += 1
            for token in content:
                own = {token["lemma"].lower(), token["form"].lower()}
                spellings[key][token["lemma"].lower()] |= own | set(map(lemmatize, own))
    return [
        Gold(own.most_common(1)[0][0], dict(spellings[key]), own.total())
        for key, own in names.items()
    ]


def frequent(phrases: list[Gold], corpus) -> list[Gold]:
    """The phrases that are marked, or found as targets, in five different sentences."""
    nlp = train(corpus, words=one_sense_each({x.name for x in phrases}), vectors_weight=0)
    found = {word.lemma: word.contexts for word in find_tagger(nlp).senses.words}
    return [x for x in phrases if max(x.marked, found.get(x.name, 0)) >= FEWEST_USES]


def word_model(phrases: list[Gold], corpus):
    # PARSEME's lemmas are automatic, and the product refuses an inflected form as a target.
    named = {word for phrase in phrases for word in phrase.words}
    forms = Forms(Annotator.before(NLP, None), "hr").guesses(named)
    words = {x for x in named if lemmatize(x) == x or x in forms[x, lemmatize(x)]}
    return train(corpus, words=one_sense_each(sorted(words)), vectors_weight=0)


def ours(opened: Opened) -> dict[str, list[str]]:
    made = entries(opened, opened.tagger.senses.words, examples=0)
    return {entry.word.lemma: [phrase.text for phrase in entry.phrases] for entry in made}


def peers(corpus, words):
    """Yield the settings of NLTK's finder, and each word's best pairs in the whole corpus."""
    sentences = {tuple(t.lemma_ for t in sentence) for doc in corpus for sentence in doc.sents}
    for window in (2, 3, 4, 5):
        finder = BigramCollocationFinder.from_words(
            (lemma for sentence in sentences for lemma in (*sentence, *["."] * window)), window
        )
        finder.apply_freq_filter(2)
        finder.apply_ngram_filter(lambda *pair: words.isdisjoint(pair))
        finder.apply_word_filter(lambda word: word in STOP_WORDS or not word.isalpha())
        finder.N -= window * len(sentences)
        for measure in ("likelihood_ratio", "student_t", "dice", "pmi", "raw_freq"):
            ranked = [
                pair for pair, _ in finder.score_ngrams(getattr(BigramAssocMeasures, measure))
            ]
            for verbs in (False, True):
                best = defaultdict(dict)
                for pair in ranked:
                    if not verbs or sum(word.endswith(("ti", "ći")) for word in pair) == 1:
                        for word in filter(lambda x: len(best[x]) < SUGGESTIONS, pair):
                            best[word][" ".join(sorted(pair))] = None
                yield verbs, f"{measure}, window {window}", best


def share(phrases: list[Gold], suggestions) -> float:
    """The share of the phrases that are suggested for at least one of their words."""
    found = (
        any(
            x.is_among(suggestions.get(word) or suggestions.get(lemmatize(word), ()))
            for word in x.words
        )
        for x in phrases
    )
    return sum(found) / len(phrases)


def main() -> None:
    data = arguments(__doc__).data
    sentences = [*parseme(data, "train"), *parseme(data, "dev")]
    corpus = [*background(data), *NLP.pipe(sentence.metadata["text"] for sentence in sentences)]
    phrases = frequent(gold_phrases(sentences), corpus)
    tuning = [phrase for phrase in phrases if not phrase.is_held_out]
    parts = {
        "Held-out half": [phrase for phrase in phrases if phrase.is_held_out],
        "Tuning half": tuning,
        "Marked five times": [phrase for phrase in phrases if phrase.marked >= FEWEST_USES],
    }
    tagger = find_tagger(nlp := word_model(phrases, corpus))
    finders = {"wsd_em": ours(Opened(nlp, tagger, tagger.workbench))}
    tried = list(
        peers(
            corpus,
            {x for phrase in phrases for word in phrase.words for x in (word, lemmatize(word))},
        )
    )
    for verbs, title in ((False, "NLTK"), (True, "NLTK, only pairs with a verb")):
        _, name, best = max((x for x in tried if x[0] == verbs), key=lambda x: share(tuning, x[2]))
        finders[f"{title}: {name}"] = best
    header = "Finder", *(f"{name} ({len(part)})" for name, part in parts.items())
    rows = (
        (name, *(percent(share(part, found)) for part in parts.values()))
        for name, found in finders.items()
    )
    show("PARSEME Croatian: phrases among a word's 20 suggestions", header, rows)


if __name__ == "__main__":
    main()
