"""Which words changed: `compare` against graded change, no change, and a planted change."""

import csv
import gzip
import io
import random
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path

import numpy as np
import spacy
from scipy.stats import chi2_contingency, false_discovery_control, spearmanr
from spacy.tokens import Doc

import spacy_wsd_em
from common import arguments, background, frequencies, percent, show, train
from datasets import NONE_OF_THE_ABOVE, Instance, by_lemma, cro36wsd
from spacy_wsd_em.context.encoder import load_encoder
from spacy_wsd_em.report.groups import Grouping
from spacy_wsd_em.text import Line

LEVEL = 0.05
SPLITS, DRAWS = 20, 5
EVERY = 10  # the halves are compared on the ambiguous words, and on every tenth word
GROUP, RISE = 100, (10, 40)
BLOCK_LINES, BLOCK_SEEDS, LINE_COUNT = (10, 100, 300), 4, 2000


def nordiachange(data: Path, subset: str) -> tuple[list[Instance], dict[str, float], set[str]]:
    """The uses, with the period as their sense; each word's graded change; and the clean words."""
    with tarfile.open(data / "nordiachange.tar.xz") as archive:
        tables = {
            member.name.partition(f"/{subset}/")[2]: list(
                csv.DictReader(
                    io.StringIO(archive.extractfile(member).read().decode()),
                    delimiter="\t",
                    quoting=csv.QUOTE_NONE,
                )
            )
            for member in archive
            if f"/{subset}/" in member.name and member.isfile()
        }
    graded = {
        row["lemma"].lower(): float(row["change_graded"])
        for row in tables["stats/opt/stats_groupings.tsv"]
    }
    uses = [
        Instance(
            name.split("/")[1].lower(),
            row["grouping"],
            row["context"],
            *map(int, row["indexes_target_token"].split(":")),
        )
        for name, rows in sorted(tables.items())
        if name.endswith("/uses.tsv")
        for row in rows
    ]
    return uses, graded, {row["lemma"].lower() for row in tables[f"{subset}_clean.tsv"]}


def documents_of(data: Path) -> Iterator[str]:
    for path in sorted((data / "hr-text").glob("*.gz")):
        yield from gzip.decompress(path.read_bytes()).decode().split("\n\n")


def use_as_doc(nlp, use: Instance) -> Doc:
    """One sentence, in which only the marked token has a target's lemma."""
    pieces = use.text[: use.start], use.text[use.start : use.end], use.text[use.end :]
    before, _, after = ([(t.text, bool(t.whitespace_)) for t in nlp.make_doc(x)] for x in pieces)
    is_spaced = after[:1] == [(" ", False)]
    words, spaces = zip(*before, (pieces[1], is_spaced), *after[is_spaced:], strict=True)
    lemmas = [use.lemma if i == len(before) else f"{x.lower()}_" for i, x in enumerate(words)]
    starts = [not i for i in range(len(words))]
    doc = Doc(nlp.vocab, list(words), list(spaces), lemmas=lemmas, sent_starts=starts)
    doc.user_data["meta"] = {"period": use.sense}
    return doc


def compare(nlp, docs, by: str, **options) -> dict[str, dict]:
    rows = spacy_wsd_em.compare(nlp, docs, by, progress=False, **options)
    return {row["word"]: row for row in rows}


def by_chi_square(tags: dict[str, Counter]) -> set[str]:
    """The baseline: a test of each word's counts of (group, sense), corrected like ours."""
    p = []
    for counts in tags.values():
        groups, senses = (sorted(set(side)) for side in zip(*counts, strict=True))
        p.append(chi2_contingency([[counts[g, s] for s in senses] for g in groups]).pvalue)
    return {word for word, q in zip(tags, false_discovery_control(p), strict=True) if q < LEVEL}


def tag_counts(table: list[dict]) -> dict[str, Counter]:
    tags = defaultdict(Counter)
    for row in (row for row in table if row["tagged"]):
        tags[row["word"]][row["group"], row["sense"]] = row["tagged"]
    return tags


def graded() -> None:
    rows = []
    for subset in ("subset1", "subset2"):
        uses, gold, clean = nordiachange(ARGS.data, subset)
        scores = {}
        for name, options in MODELS.items():
            nlp = spacy.blank("nb")
            docs = [use_as_doc(nlp, use) for use in uses]
            nlp = train(docs, nlp=nlp, words=list(gold), **options)
            scores[name] = {word: x["change"] for word, x in compare(nlp, docs, "period").items()}
        if ARGS.encoder:
            scores["Baseline: distance of the mean vectors"] = {
                word: mean_distance(found) for word, found in by_lemma(uses).items()
            }
        for name, score in scores.items():
            pairs = ([(score[word], gold[word]) for word in words] for words in (clean, gold))
            rows.append((subset, name, *(float(spearmanr(x).statistic) for x in pairs)))
    header = "Subset", "Model", "The 37 clean words", "All 40"
    show("NorDiaChange: Spearman with the graded change", header, rows)


def mean_distance(uses: list[Instance]) -> float:
    vectors = load_encoder(ARGS.encoder)([Line(*use[2:]) for use in uses])
    is_first = np.array([use.sense == uses[0].sense for use in uses])
    return np.linalg.norm(vectors[is_first].mean(axis=0) - vectors[~is_first].mean(axis=0))


def find_separated_words(table: list[dict]) -> set[str]:
    """Return the words with a sense whose `freq` intervals are disjoint in two groups."""
    intervals = defaultdict(list)
    for row in (row for row in table if row["occurrences"]):
        intervals[row["word"], row["sense"]].append((row["low"], row["high"]))
    return {w for (w, _), x in intervals.items() if max(x)[0] > min(high for _, high in x)}


def halves() -> None:
    nlp = train(ARGS.data / "hr-text")
    nlp.max_length, tagger = 10**7, nlp.get_pipe("wsd_em")
    docs = list(nlp.pipe(documents_of(ARGS.data), disable=["wsd_em"]))
    ambiguous = [word.lemma for word in tagger.senses.words if len(word.senses) > 1]
    words = {*ambiguous, *list(tagger.senses.index)[::EVERY]}

    def split(seed: int) -> tuple[int, ...]:
        for doc, place in zip(
            docs, np.random.default_rng(seed).permutation(len(docs)), strict=True
        ):
            doc.user_data["meta"] = {"half": int(place % 2)}
        rows = compare(nlp, docs, "half", words=words)
        table = frequencies(nlp, docs, "half", ambiguous)
        apart = find_separated_words(table)
        found = sum(row["q"] < LEVEL for row in rows.values())
        return found, len(by_chi_square(tag_counts(table))), len(apart)

    tests = "`compare`, q < 0.05", "χ² of the tags, q < 0.05", "`freq`'s 95% intervals are apart"
    found = np.array(list(map(split, range(SPLITS)))).T
    rows = ((x, np.count_nonzero(n), f"{n.mean():.2f}") for x, n in zip(tests, found, strict=True))
    title = f"{SPLITS} random halves, with {len(words)} words of which {len(ambiguous)} are divided"
    show(title, ("Test", "Splits with any word found", "Words found, on average"), rows)


def measure_blocks() -> None:
    """Measure false positives and power where consecutive records are parts of one text."""
    documents = {}
    for name in ("ntrex-hr", "parlamint-hr-head"):
        text = gzip.decompress((ARGS.data / "hr-text" / f"{name}.txt.gz").read_bytes()).decode()
        documents[name] = text.strip().split("\n\n")
    texts = {name: "\n".join(x).splitlines()[:LINE_COUNT] for name, x in documents.items()}
    all_lines = [line for lines in texts.values() for line in lines]
    nlp = train(all_lines, words=[f"{word}:2" for word in select_frequent_words(all_lines)])
    ten_words = list(nlp.get_pipe("wsd_em").senses.index)[::4]
    sentences = {name: list(nlp.pipe(x, disable=["wsd_em"])) for name, x in texts.items()}

    def count_positives(groups: list[list[Doc]], document: str | None) -> list[tuple[int, int]]:
        """Return (positives, words tested) for `compare` on all and ten words, and for `freq`."""
        for index, group in enumerate(groups):
            for doc in group:
                doc.user_data["meta"] = {"group": index}
                doc.user_data["id"] = id(doc)
        docs = [doc for group in groups for doc in group]
        counts = []
        for words in (None, ten_words):
            rows = compare(nlp, docs, "group", words=words, document=document, processes=1)
            counts.append((sum(row["q"] < LEVEL for row in rows.values()), len(rows)))
        table = frequencies(nlp, docs, Grouping("group", document=document))
        return [*counts, (len(find_separated_words(table)), len({row["word"] for row in table}))]

    def build_row(name: str, trials: list[list[list[Doc]]]) -> tuple[str, ...]:
        rates = []
        for document in (None, "id"):
            totals = np.sum([count_positives(groups, document) for groups in trials], axis=0)
            rates.append([percent(positives / tested) for positives, tested in totals])
        return name, *map(" / ".join, zip(*rates, strict=True))

    def assign_randomly(docs: list[Doc], size: int, seed: int) -> list[list[Doc]]:
        blocks = list(batched(docs, size, strict=False))
        indices = np.random.default_rng(seed).permutation(len(blocks))
        return [[doc for i in sorted(indices[half::2]) for doc in blocks[i]] for half in (0, 1)]

    def generate_rows() -> Iterator[tuple[str, ...]]:
        for size in BLOCK_LINES:
            trials = [
                assign_randomly(docs, size, seed)
                for docs in sentences.values()
                for seed in range(BLOCK_SEEDS)
            ]
            yield build_row(f"Random blocks of {size} lines", trials)
        yield build_row("News and debates, as lines", [list(sentences.values())])
        for size in (200, 2000):
            rng = random.Random(0)
            groups = [rng.sample(docs, min(size, len(docs))) for docs in sentences.values()]
            yield build_row(f"News and debates, {size} shuffled lines of each", [groups])
        groups = [list(nlp.pipe(x, disable=["wsd_em"])) for x in documents.values()]
        yield build_row("News and debates, as whole documents", [groups])

    header = "Groups", "`compare`, 40 words", "`compare`, 10 words", "`freq`'s intervals are apart"
    show("Words found, in %: by default / with `--document id`", header, generate_rows())


def select_frequent_words(lines: list[str]) -> list[str]:
    """Return the 40 most frequent targets that training selects in `lines`."""
    words = train(lines, min_count=40).get_pipe("wsd_em").senses.words
    return [word.lemma for word in sorted(words, key=lambda word: -word.contexts)[:40]]


def rise() -> None:
    """Two groups of 100 sentences for each word. In some words, one sense rises."""
    known = list(dict.fromkeys(cro36wsd(ARGS.data, "train") + cro36wsd(ARGS.data, "test")))
    words = by_lemma(known)
    rising = {word: sense for word, found in words.items() if (sense := able_to_rise(found))}
    texts = list(dict.fromkeys(i.text for i in known))

    def row(name: str) -> tuple[object, ...]:
        nlp = train(texts, words=list(words), background=background(ARGS.data), **MODELS[name])
        docs = dict(zip(known, nlp.pipe((i.text for i in known), disable=["wsd_em"]), strict=True))
        rng = random.Random(0)
        order_rng = random.Random(1)

        def trial(changed: list[str]) -> tuple[float, float, float]:
            corpus = []
            for word, found in words.items():
                groups = two_groups(found, rising[word] if word in changed else None, rng)
                for group, instances in enumerate(groups):
                    order_rng.shuffle(instances)  # sorted by sense, they would be autocorrelated
                    corpus += (docs[i] for i in instances)
                    for doc in corpus[-GROUP:]:
                        doc.user_data["meta"] = {"group": group}
            ours = {w for w, x in compare(nlp, corpus, "group").items() if x["q"] < LEVEL}
            table = frequencies(nlp, corpus, "group")
            found = (
                len(x & {*changed}) / len(changed) for x in (ours, by_chi_square(tag_counts(table)))
            )
            return *found, len(ours - {*changed}) / (len(words) - len(changed))

        together = np.mean([trial(list(rising)) for _ in range(DRAWS)], axis=0)
        alone = np.mean([trial([word]) for word in rising], axis=0)
        return name, *map(percent, [*together[:2], *alone])

    header = "Model", "All rise", "Baseline", "One rises", "Baseline", "Others found, if one rises"
    title = f"A sense rises from 10% to 40% in {len(rising)} of {len(words)} words: found, in %"
    show(title, header, map(row, MODELS))


def able_to_rise(found: list[Instance]) -> str | None:
    """The commonest sense that leaves enough sentences, its own and others, for two groups."""
    own = sum(RISE)
    counts = Counter(i.sense for i in found if i.sense != NONE_OF_THE_ABOVE).most_common()
    return next((x for x, n in counts if n >= own and len(found) - n >= 2 * GROUP - own), None)


def two_groups(
    found: list[Instance], sense: str | None, rng: random.Random
) -> list[list[Instance]]:
    """No sentence is drawn twice. Without a sense to rise, the groups differ only by chance."""
    found = rng.sample(found, len(found))
    if sense is None:
        return [found[:GROUP], found[GROUP : 2 * GROUP]]
    own, others = (i for i in found if i.sense == sense), (i for i in found if i.sense != sense)
    return [[*islice(own, count), *islice(others, GROUP - count)] for count in RISE]


PARTS = {f.__name__: f for f in (graded, halves, measure_blocks, rise)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    MODELS = {"light": {}}
    if ARGS.encoder:
        MODELS |= {"encoder": {"encoder": ARGS.encoder}}
    for part in ARGS.parts:
        PARTS[part]()
