"""Senses from the Croatian and English wordnets. It needs --encoder."""

import random
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from nltk.wsd import lesk
from sklearn.metrics import adjusted_rand_score
from spacy.tokens import Doc

from common import arguments, background, evaluate, percent, scratch, show, tag, train
from datasets import (
    NONE_OF_THE_ABOVE,
    Instance,
    by_lemma,
    cro36wsd,
    located_tokens,
    main_senses,
    raganato,
    ud_croatian,
)
from peers.glosses import nearest_gloss
from spacy_wsd_em.corpus.all_words import read_all_words
from spacy_wsd_em.corpus.concepts import Concepts
from spacy_wsd_em.corpus.wordnet import read_wordnets
from spacy_wsd_em.model.metrics import calibration_error
from spacy_wsd_em.training import sources

CORPUS_WORDS, USES = 60, 150  # of SemCor, as a corpus


def paths(*langs: str) -> list:
    return [ARGS.data / "wordnet" / f"omw-{lang}.xml.xz" for lang in langs]


def concepts_of(*langs: str) -> Concepts:
    wordnets = [x for path in paths(*langs) for x in sources.read_wordnets(str(path))]
    return Concepts(wordnets, langs[0])


def senses_by_word(concepts: Concepts) -> dict[str, list]:
    words = defaultdict(list)
    for sense in concepts.own[0].senses:
        words[sense.word.lower()].append(sense)
    for senses in words.values():
        senses.sort(key=lambda sense: sense.number)
    return words


def label_choices() -> dict[str, dict]:
    return {"": {}, ", with SemCor": {"labels": ARGS.data / "semcor.tar.xz"}}


def judged(right, probabilities) -> tuple[str, ...]:
    error = calibration_error(np.array(probabilities), np.array(right))
    return percent(np.mean(right)), percent(np.mean(probabilities)), f"{error:.2f}"


def croatian() -> None:
    """Cro36WSD's senses are not synsets, so only the two groupings can be compared."""
    training = cro36wsd(ARGS.data, "train")
    words = [word for word, own in by_lemma(training).items() if len(main_senses(own)) > 1]
    test = [i for i in cro36wsd(ARGS.data, "test") if i.lemma in words]
    test = [i for i in test if i.sense != NONE_OF_THE_ABOVE]

    def ours(corpus, **options):
        text = corpus and background(ARGS.data)
        nlp = train(corpus, wordnet=paths("hr", "en"), words=words, background=text, **options)
        model = nlp.get_pipe("wsd_em").senses
        missing = np.mean([word.unexplained_share for word in model.words])
        return evaluate(nlp, test)["ari"], percent(missing) if corpus else ""

    def by_glosses() -> float:
        concepts, scores = concepts_of("hr", "en"), []
        senses = senses_by_word(concepts)
        for word, own in by_lemma(test).items():
            glosses = [concepts.named[x.id].definition for x in senses[word] + senses[f"{word} se"]]
            chosen = nearest_gloss(ARGS.encoder, [i.text for i in own], [glosses] * len(own))
            scores.append(adjusted_rand_score([i.sense for i in own], chosen))
        return float(np.mean(scores))

    def rows():
        texts = [i.text for i in training]
        for name, corpus, mode in (
            ("No corpus", None, "encoder"),
            ("Naming the corpus's clusters", texts, "encoder"),
            ("The same as a teacher", texts, "teacher"),
        ):
            for more, labels in label_choices().items():
                yield name + more, *ours(corpus, **labels, **{mode: ARGS.encoder})
        yield "Nearest gloss, by sentence vectors", by_glosses(), ""

    show("Cro36WSD, 21 words", ("System", "ARI", "Contexts listed as missing"), rows())


class Gloss(NamedTuple):
    """As much of a synset as NLTK's Lesk reads."""

    rank: int
    key: str
    text: str

    def definition(self) -> str:
        return self.text


def english() -> None:
    """Raganato's ALL, with its lemmas and tags."""
    sentences = [sentence for [text] in raganato(ARGS.data) for sentence in text]
    gold = [
        (number, i, word.lemma.replace("_", " "), word)
        for number, sentence in enumerate(sentences)
        for i, word in enumerate(sentence)
        if word.senses
    ]
    concepts = concepts_of("en")
    keys = [{concepts.find(key).key for key in word.senses} for *_, word in gold]

    def ours(labels):
        words = sorted({lemma for _, _, lemma, _ in gold if any(map(str.isalpha, lemma))})
        words = [word for word in words if not set(word) & set(",;:/")]
        nlp = train(wordnet=paths("en"), words=words, encoder=ARGS.encoder, **labels)
        docs = [
            Doc(
                nlp.vocab,
                [word.form for word in sentence],
                lemmas=[word.lemma.replace("_", " ") for word in sentence],
                pos=[word.pos for word in sentence],
            )
            for sentence in sentences
        ]
        list(nlp.get_pipe("wsd_em").pipe(docs))
        tokens = [docs[number][i] for number, i, *_ in gold]
        right = [token._.sense_ili in own for token, own in zip(tokens, keys, strict=True)]
        return judged(right, [token._.sense_prob or 0 for token in tokens])

    def peer_rows():
        senses, texts = senses_by_word(concepts), [[x.form for x in s] for s in sentences]
        options = [
            [
                Gloss(-rank, concepts.named[x.id].key, x.synset.definition)
                for rank, x in enumerate(senses[lemma])
                if x.tag == word.pos
            ]
            or [Gloss(0, "", "none")]
            for _, _, lemma, word in gold
        ]
        lines = [texts[number] for number, *_ in gold]
        glosses = [[gloss.text for gloss in own] for own in options]
        nearest = nearest_gloss(ARGS.encoder, list(map(" ".join, lines)), glosses)
        for name, chosen in (
            ("First sense", [own[0] for own in options]),
            ("NLTK's Lesk", [lesk(x, "", synsets=o) for x, o in zip(lines, options, strict=True)]),
            (
                "Nearest gloss, by sentence vectors",
                map(list.__getitem__, options, nearest, strict=True),
            ),
        ):
            right = [gloss.key in own for gloss, own in zip(chosen, keys, strict=True)]
            yield name, percent(np.mean(right)), "", ""

    rows = [(f"wsd_em{more}", *ours(labels)) for more, labels in label_choices().items()]
    header = "System", "F1", "Mean probability", "Calibration error"
    show("Raganato ALL", header, [*rows, *peer_rows()])


def pywsd() -> None:
    """pywsd's Lesks on the same test. They need NLTK's data: its tagger and its WordNet."""
    import wn
    from pywsd import _wordnet, adapted_lesk, cosine_lesk, simple_lesk

    wn.config.data_directory = scratch("wn")
    wn.add(paths("en")[0], progress_handler=None)
    _wordnet.LEXICON = "omw-en"
    concepts, letters = concepts_of("en"), {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}

    def score(method) -> str:
        right = []
        for [text] in raganato(ARGS.data):
            for sentence in text:
                context = " ".join(word.lemma.lower() for word in sentence)
                for word in (word for word in sentence if word.senses):
                    lemma, pos = word.lemma.replace("_", " "), letters[word.pos]
                    found = method(context, lemma, pos, context_is_lemmatized=True)
                    keys = {concepts.find(key).key for key in word.senses}
                    right.append(found is not None and concepts.find(found.id).key in keys)
        return percent(np.mean(right))

    methods = simple_lesk, adapted_lesk, cosine_lesk
    rows = ((f"pywsd's {method.__name__}", score(method)) for method in methods)
    show("The same test, with pywsd", ("System", "F1"), rows)


def semcor_lines(concepts: Concepts) -> list[Instance]:
    """Lines of SemCor's commonest ambiguous words, with their synsets."""
    senses, found, rng = senses_by_word(concepts), [], random.Random(0)
    for line, key in read_all_words(ARGS.data / "semcor.tar.xz"):
        if len(senses[lemma := key.partition("%")[0]]) > 1 and (concept := concepts.find(key)):
            found.append(Instance(lemma, concept.synsets[0].id, *line))
    words = sorted(by_lemma(found).values(), key=len, reverse=True)[20:][:CORPUS_WORDS]
    return [i for own in words for i in rng.sample(own, min(USES, len(own)))]


def with_corpus() -> None:
    """SemCor's raw sentences as the corpus, where the right synsets are known."""
    lines = semcor_lines(concepts_of("en"))
    random.Random(0).shuffle(lines)
    test, texts = lines[:2000], [i.text for i in lines[2000:]]

    def row(name, corpus, mode):
        options = {"wordnet": paths("en"), "words": list(by_lemma(lines)), mode: ARGS.encoder}
        tags = tag(train(corpus, **options), test)
        right = [sense == i.sense for (sense, _), i in zip(tags, test, strict=True)]
        return name, *judged(right, [probability for _, probability in tags])

    cases = (
        ("No corpus", None, "encoder"),
        ("Corpus", texts, "encoder"),
        ("Teacher", texts, "teacher"),
    )
    header = "Model", "Accuracy", "Mean probability", "Calibration error"
    show("SemCor's frequent words, from raw text", header, (row(*case) for case in cases))


def finding() -> None:
    """Does a token of UD Croatian's test set get senses of its own lemma, in raw text?"""
    nlp = train(wordnet=paths("hr", "en"), encoder=ARGS.encoder)
    sentences, counts = ud_croatian(ARGS.data, "test"), Counter()
    model = nlp.get_pipe("wsd_em").senses
    for sentence in sentences:
        doc = nlp(text := sentence.metadata["text"])
        for (start, _), gold in located_tokens(text, [sentence]).items():
            token = doc.char_span(start, start + 1, alignment_mode="expand")[0]
            is_content = gold["upos"] in ("NOUN", "VERB", "ADJ", "ADV")
            lemma = gold["lemma"].lower()
            is_own = lemma in model.index and token._.sense_id in model.word(lemma).ids
            is_right = is_own or bool(token._.sense_phrase)
            is_listed = is_content and lemma in model.index
            counts.update(content=is_content, listed=is_listed, found=is_listed and is_right)
            counts.update(tagged=bool(token._.sense), right=bool(token._.sense) and is_right)
    pairs = ("listed", "content"), ("found", "listed"), ("right", "tagged")
    header = "Content words in the wordnet", "Of those, found", "Finds with the right lemma"
    show("UD Croatian SET", header, [[percent(counts[a] / counts[b]) for a, b in pairs]])


PARTS = {f.__name__: f for f in (croatian, english, pywsd, with_corpus, finding)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    sources.read_wordnets = cache(read_wordnets)  # every model reads the same two
    for part in ARGS.parts:
        PARTS[part]()
