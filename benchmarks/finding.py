"""How well the light pipeline finds words and phrases, in any spelling."""

import re
from collections import Counter, defaultdict

from common import arguments, background, evaluate, labels_file, percent, show, tag, train
from datasets import by_lemma, cro36wsd, located_tokens, parseme, ud_croatian
from spacy_wsd_em.pipeline.assembly import from_config
from spacy_wsd_em.text import to_cyrillic, without_diacritics


def one_sense_each(targets) -> list[str]:
    return [f"{target}:1" for target in targets]


def content_words(split="test", more_text=None):
    """Yield (targets, gold token, our token) for each quarter of UD's content words in turn.

    With a quarter at a time, a form's true lemma is often no target.
    """
    sentences = ud_croatian(ARGS.data, split)
    texts = [sentence.metadata["text"] for sentence in sentences]
    gold = located_tokens(text := " ".join(texts), sentences)
    content = (t for t in gold.values() if t["upos"] in ("NOUN", "VERB", "ADJ"))
    counts = Counter(token["lemma"].lower() for token in content)
    light = from_config()
    light.remove_pipe("wsd_em")
    known = {token.lemma_ for token in light(text)}
    words = [w for w, count in counts.most_common() if count >= 3 and w.isalpha() and w in known]
    for targets in (set(words[part::4]) for part in range(4)):
        nlp = train(texts, words=one_sense_each(targets), vectors_weight=0, background=more_text)
        for token in nlp(text):
            yield targets, gold.get((token.idx, token.idx + len(token))), token


def words() -> None:
    def row(name, find, more_text=None):
        tally = Counter()
        for targets, gold, token in content_words(more_text=more_text):
            lemma, found = gold and gold["lemma"].lower(), find(token)
            is_found = found in targets
            tally.update(gold=lemma in targets, found=is_found, right=is_found and found == lemma)
        shares = tally["right"] / tally["gold"], 1 - tally["right"] / tally["found"]
        return name, *map(percent, shares)

    def target(token):
        return (token._.sense or "")[:-2]

    rows = [
        row("lemmagen3 alone", lambda token: token.lemma_),
        row("wsd_em", target),
        row("wsd_em, with hr-text as background", target, background(ARGS.data)),
    ]
    show("UD Croatian SET, test: content words", ("Finder", "Found", "False finds"), rows)

    training, test = cro36wsd(ARGS.data, "train"), cro36wsd(ARGS.data, "test")
    labels = labels_file(i._replace(sense=f"{i.lemma}#1") for i in training)
    sources = {
        "Without labels": {
            "corpus": [i.text for i in training],
            "words": one_sense_each(by_lemma(training)),
        },
        "With labels": {"labels": labels},
    }
    rows = []
    for name, options in sources.items():
        senses = tag(train(background=background(ARGS.data), **options), test)
        found = sum(sense == f"{i.lemma}#1" for (sense, _), i in zip(senses, test, strict=True))
        rows.append((name, percent(found / len(test))))
    show("Cro36WSD, test", ("Finder", "Found"), rows)


def respelled(instance, spell):
    def same_case(found):
        word = spell(found[0].lower())
        return word.upper() if found[0].isupper() else word.title() if found[0].istitle() else word

    text, start, end = instance[2:]
    parts = [re.sub(r"\w+", same_case, x) for x in (text[:start], text[start:end], text[end:])]
    return instance._replace(text="".join(parts), start=len(parts[0]), end=len("".join(parts[:2])))


def spellings() -> None:
    training, test = cro36wsd(ARGS.data, "train"), cro36wsd(ARGS.data, "test")
    kinds = {"As written": str, "No diacritics": without_diacritics, "Cyrillic": to_cyrillic}

    def row(name):
        labels = labels_file(respelled(i, kinds[name]) for i in training)
        nlp = train(labels=labels, background=background(ARGS.data))
        runs = (evaluate(nlp, (respelled(i, spell) for i in test)) for spell in kinds.values())
        return name, *(percent(scores["accuracy"]) for scores in runs)

    show("Cro36WSD from labels: accuracy", ("Labels \\ test", *kinds), map(row, kinds))


def marked_phrases(sentence):
    """Yield each multi-word expression's kind and tokens."""
    kinds, members = {}, defaultdict(list)
    for token in sentence:
        for mark in token["parseme:mwe"].split(";") if token["parseme:mwe"] not in "*_" else ():
            number, _, kind = mark.partition(":")
            kinds[number] = kinds.get(number) or kind
            members[number].append(token)
    for number, tokens in members.items():
        yield kinds[number], tokens


def as_headword(tokens) -> str:
    """The verb's lemma, and then the other words as they stand."""
    verbs = [t for t in tokens if t["upos"] in ("VERB", "AUX")]
    verbs = verbs or [t for t in tokens if t["lemma"].endswith(("ti", "ći"))]
    others = [t["form"] for t in tokens if t not in verbs[:1]]
    return " ".join([t["lemma"] for t in verbs[:1]] + others).lower()


def phrases(split="dev") -> None:
    """Each expression is named once, by its commonest form."""
    sentences = parseme(ARGS.data, split)
    texts = [sentence.metadata["text"] for sentence in sentences]

    def row(name, wanted):
        forms, gold = defaultdict(Counter), set()
        for number, sentence in enumerate(sentences):
            places = {
                id(t): place for place, t in located_tokens(texts[number], [sentence]).items()
            }
            for kind, tokens in marked_phrases(sentence):
                if kind.startswith(wanted) and len(tokens) > 1:
                    lemmas = tuple(sorted(token["lemma"].lower() for token in tokens))
                    forms[lemmas][as_headword(tokens)] += 1
                    gold.add((number, *(places[id(token)][0] for token in tokens)))
        targets = {counts.most_common(1)[0][0] for counts in forms.values()}
        found = defaultdict(list)
        nlp = train(texts, words=one_sense_each(sorted(targets)), vectors_weight=0)
        for number, doc in enumerate(nlp.pipe(texts)):
            for token in filter(lambda token: token._.sense_phrase, doc):
                found[number, token._.sense_phrase].append(token.idx)
        found = {(number, *starts) for (number, _), starts in found.items()}
        right = len(gold & found)
        shares = right / len(found), right / len(gold), 2 * right / (len(gold) + len(found))
        return name, len(targets), *map(percent, shares)

    kinds = {"Idioms and light verbs": ("VID", "LVC"), "Verbs with se": ("IRV",)}
    header = "Phrases", "Targets", "Precision", "Recall", "F1"
    show(f"PARSEME Croatian, {split}", header, map(row, kinds, kinds.values(), strict=True))


PARTS = {f.__name__: f for f in (words, spellings, phrases)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    for part in ARGS.parts:
        PARTS[part]()
