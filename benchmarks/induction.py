"""The induction protocol, for any lexical sample."""

from collections import Counter

import numpy as np

from common import evaluate, show, tag, titled, train
from datasets import NONE_OF_THE_ABOVE, by_lemma, main_senses
from peers import clusters, described
from peers.features import Features

PICKED = 1500  # frequent words, which the targets are among


def run_induction(title, training, test, options, *, seeds=(0, 1, 2), more_text=None) -> None:
    """Fit on the training sentences without their labels, and score the test sentences."""
    counts = {lemma: len(main_senses(found)) for lemma, found in by_lemma(training).items()}
    counts = {lemma: count for lemma, count in counts.items() if count > 1}
    test = [i for i in test if i.lemma in counts and i.sense != NONE_OF_THE_ABOVE]
    texts = [instance.text for instance in training if instance.lemma in counts]
    fixed = [f"{lemma}:{count}" for lemma, count in counts.items()]
    models = {}

    def product(name, words, seeds=seeds[:1], corpus=texts, **settings):
        models[name] = [
            train(corpus, words=words, seed=seed, **options | settings) for seed in seeds
        ]
        runs = [evaluate(nlp, test) for nlp in models[name]]
        aris = [run["ari"] for run in runs]
        known = models[name][0].get_pipe("wsd_em").senses.words
        senses = np.mean([len(word.senses) for word in known if word.lemma in counts])
        means = [
            float(np.mean([run[key] for run in runs])) for key in ("ari", "bcubed_f", "one_to_one")
        ]
        return (
            name,
            *means,
            f"{min(aris):.3f}–{max(aris):.3f}" if len(runs) > 1 else "",
            f"{senses:.1f}",
        )

    def peer(name, peer):
        ari, chosen = peer.ari(training, test, counts)
        return f"{name} ({described(chosen)})", ari, "", "", "", ""

    def rows():
        yield product("wsd_em, K given", fixed, seeds)
        yield product("wsd_em, own K", list(counts), seeds)
        baseline = evaluate(models["wsd_em, K given"][0], test)["baseline"]
        yield "One cluster", baseline["ari"], baseline["bcubed_f"], baseline["one_to_one"], "", "1"
        if encoder := options.get("encoder"):
            taught = {"encoder": None, "teacher": encoder}
            yield product("wsd_em, K given, as a teacher", fixed, **taught)
            yield product("wsd_em, own K, as a teacher", list(counts), **taught)
            for methods in (clusters.K_MEANS, clusters.AGGLOMERATIVE):
                yield peer("Encoder", clusters.encoder(Features(options["lang"]), encoder, methods))
            return
        yield product("wsd_em, own K, no word named", None, max_words=PICKED)
        for granularity in (0.8, 1.25):
            yield product(
                f"wsd_em, own K, granularity {granularity}", list(counts), granularity=granularity
            )
        if more_text:
            yield product(
                "wsd_em, K given, background in the corpus",
                fixed,
                corpus=[*texts, *more_text],
                background=None,
            )
        yield product("Plain EM (biocic2010.cfg)", fixed, config="biocic2010", background=None)
        vectors = models["wsd_em, K given"][0].get_pipe("wsd_em").senses.lexicon.vectors
        features = Features(options["lang"], vectors)
        yield peer("TF-IDF", clusters.tf_idf(features))
        yield peer("Our word vectors", clusters.word_vectors(features))

    header = "System", "ARI", "B³ F", "1-to-1", "ARI over seeds", "Senses"
    show(titled(f"{title}: induction, {len(counts)} words", options["encoder"]), header, rows())
    details = [
        _details(name, models[name][0], training, test)
        for name in ("wsd_em, K given", "wsd_em, own K")
    ]
    header = "System", "Recall of senses with 2–10%", "Accuracy, surer half", "Other half"
    show(f"{title}: small senses, and confidence", header, details)


def _details(name, nlp, training, test):
    """A cluster stands for its most frequent gold sense."""
    answers, words = tag(nlp, test), by_lemma(training)
    votes = Counter(
        (sense, instance.sense) for instance, (sense, _) in zip(test, answers, strict=True)
    )
    meaning = {sense: gold for (sense, gold), _ in reversed(votes.most_common()) if sense}
    right = np.array(
        [meaning.get(sense) == i.sense for i, (sense, _) in zip(test, answers, strict=True)]
    )
    sizes = Counter((instance.lemma, instance.sense) for instance in training)
    small = np.array([0.02 <= sizes[i[:2]] / len(words[i.lemma]) < 0.1 for i in test])
    surer, rest = np.array_split(np.argsort([-prob for _, prob in answers]), 2)
    return name, float(right[small].mean()), float(right[surer].mean()), float(right[rest].mean())


def run_one_sense(title, training, options) -> None:
    """Each word cut down to its most frequent sense, and the words that are nearly so already."""

    words = by_lemma(training)

    def senses_found(instances, named):
        texts = [instance.text for instance in instances]
        nlp = train(texts, words=list(words) if named else None, max_words=PICKED, **options)
        known = nlp.get_pipe("wsd_em").senses.words
        return [len(word.senses) for word in known if word.lemma in words]

    usual = {lemma: main_senses(found)[0] for lemma, found in words.items()}
    texts = {
        "Only each word's most frequent sense": [i for i in training if i.sense == usual[i.lemma]],
        "All sentences": training,
    }
    rows = [
        (name, *(f"{found.count(1)} of {len(found)}" for found in runs))
        for name, instances in texts.items()
        for runs in [[senses_found(instances, named) for named in (True, False)]]
    ]
    show(f"{title}: words left whole", ("Text", "Named", "Picked for being frequent"), rows)


def run_rare_sense(title, training, test, options, share=0.03) -> None:
    """Each word's largest sense, and so few lines of its second that they are this share."""
    chosen, rare = [], {}
    for lemma, found in by_lemma(training).items():
        if len(senses := main_senses(found)) > 1:
            common, rare[lemma] = [i for i in found if i.sense == senses[0]], senses[1]
            few = [i for i in found if i.sense == senses[1]][: max(6, round(share * len(common)))]
            chosen += common + few
    nlp = train([i.text for i in chosen], words=list(rare), **options)
    kept = {(i.lemma, i.sense) for i in chosen}
    test = [i for i in test if i[:2] in kept]
    found = []
    for lemma, instances in by_lemma(test).items():
        pairs = Counter(
            (s, i.sense == rare[lemma])
            for (s, _), i in zip(tag(nlp, instances), instances, strict=True)
        )
        sizes = Counter(sense for sense, _ in pairs.elements())
        own = sum(count for (_, is_rare), count in pairs.items() if is_rare)
        found.append(max(2 * pairs[sense, True] / (size + own) for sense, size in sizes.items()))
    rows = [(f"{sum(f1 > 0.6 for f1 in found)} of {len(found)}", float(np.mean(found)))]
    show(
        f"{title}: a sense with {share:.0%} of the lines",
        ("Found, with F1 over 0.6", "Mean F1 of its best cluster"),
        rows,
    )
