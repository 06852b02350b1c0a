"""The speed of the parts. T is the time that a warm `spacy.blank("hr")` takes to tokenize."""

import random
import subprocess
import sys
import time
from functools import cache
from itertools import islice

import numpy as np
import spacy
from scipy import sparse

from common import arguments, scratch, train
from datasets import by_lemma, cro36wsd
from peers.features import Features as Words
from peers.timed import PlainEncoder, ScikitTagger, plain_em
from spacy_wsd_em.arrays import unit_rows
from spacy_wsd_em.context.encoder import load_encoder
from spacy_wsd_em.context.views import WindowView
from spacy_wsd_em.model.contexts import Contexts, Features
from spacy_wsd_em.model.fit_word import fit_word
from spacy_wsd_em.model.graph import Graph
from spacy_wsd_em.model.inventory import ANY_POS
from spacy_wsd_em.model.mixture import view_weights
from spacy_wsd_em.model.task import Request, Task
from spacy_wsd_em.pipeline.assembly import from_config
from spacy_wsd_em.settings import read_settings
from spacy_wsd_em.text import Line
from synthetic import real_lines
from timing import NINE, WSD_EM, cpu_time, drain, hide_torch, show_times


@cache
def texts() -> tuple[list[str], list[str]]:
    """Lines to train on, and a tenth that no model sees."""
    lines = real_lines(ARGS.data)
    random.Random(0).shuffle(lines)
    return lines[len(lines) // 10 :], lines[: len(lines) // 10]


@cache
def model(many: bool):
    words = None if many else [*NINE.split(","), *by_lemma(cro36wsd(ARGS.data, "train"))]
    train(texts()[0], words=words).to_disk(path := scratch(f"model-{many}"))
    return path


def tagging_times(nlp, peer, documents: list[str]) -> np.ndarray:
    """The least time of a blank tokenizer, `wsd_em` alone, the peer, and the whole pipeline.

    They take turns, since a shared machine's speed drifts.
    """

    def alone(component) -> float:
        docs = list(nlp.pipe(documents, disable=["wsd_em"]))
        return cpu_time(lambda: drain(component.pipe(docs)), 1)

    def from_text(pipeline) -> float:
        return cpu_time(lambda: drain(pipeline.pipe(documents)), 1)

    blank, tagger = spacy.blank("hr").tokenizer, nlp.get_pipe("wsd_em")
    rounds = [(from_text(blank), alone(tagger), alone(peer), from_text(nlp)) for _ in range(5)]
    return np.min(rounds, axis=0)


def tagging() -> None:
    lines = texts()[1]

    def rows():
        for many in (False, True):
            nlp = spacy.load(model(many))
            tagger = nlp.get_pipe("wsd_em")
            with nlp.select_pipes(disable="wsd_em"):
                peer = ScikitTagger(list(tagger.senses.index), nlp.Defaults.stop_words, nlp.vocab)
                peer.fit(nlp.pipe(texts()[0][:30_000]))
            for name, size in (("a line each", 1), ("50 lines each", 50), ("book length", 3000)):
                documents = ["\n".join(lines[a : a + size]) for a in range(0, len(lines), size)]
                t, ours, theirs, whole = tagging_times(nlp, peer, documents)
                senses = [token._.sense for doc in nlp.pipe(documents) for token in doc]
                share = f"{np.mean([sense is not None for sense in senses]):.1%}"
                per_token = f"{1e9 * t / len(senses):,.0f}"
                yield (
                    len(tagger.senses.words),
                    share,
                    name,
                    per_token,
                    ours / t,
                    f"{theirs / ours:.1f}×",
                    whole / t,
                )

    header = (
        "Words",
        "Targets",
        "Documents",
        "T, ns a token",
        "wsd_em, T",
        "Against scikit-learn",
        "Whole pipeline, T",
    )
    show_times("Tagging with nlp.pipe", header, rows())


def latency() -> None:
    hide_torch()
    sentences = [line for line in texts()[1] if 60 < len(line) < 140][:1000]

    def in_new_process(setup: str, work: str) -> float:
        code = f"import spacy; from time import perf_counter as now; {setup}; t = now(); {work}"
        code += "; print(now() - t)"
        return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))

    def wall(*command) -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    def rows():
        for many in (False, True):
            nlp = spacy.load(model(many))
            size = len(nlp.get_pipe("wsd_em").senses.words)
            seconds = cpu_time(lambda nlp=nlp: drain(map(nlp, sentences)))
            yield f"nlp(sentence), {size} words", f"{1e3 * seconds / len(sentences):.2f} ms"
        spacy.blank("hr").to_disk(scratch("blank"))
        for name, path in (("a blank pipeline", scratch("blank")), (f"{size} words", model(True))):
            seconds = in_new_process("0", f"spacy.load({str(path)!r})('Vatra je gorjela.')")
            yield f"Load {name}, and tag a sentence", f"{seconds:.2f} s"
        scratch("one.txt").write_text("Vatra je gorjela.\n")
        for many in (False, True):
            tag = *WSD_EM, "tag", model(many), scratch("one.txt")
            rounds = [(wall(*tag), wall(sys.executable, "-c", "import spacy")) for _ in range(10)]
            ours, theirs = np.min(rounds, axis=0)
            name = f"`wsd-em tag`, a sentence, {'5,000' if many else 33} words"
            yield name, f"{ours:.2f} s, or {ours / theirs:.2f}× `import spacy`"
        ours = "import spacy_wsd_em.pipeline.factories"
        blank = in_new_process(ours, "spacy.blank('hr')")
        yield "First spacy.blank(), our factories aside", f"{1e3 * blank:.0f} ms"
        yield "Registering our factories", f"{1e3 * in_new_process('0', ours):.1f} ms"

    show_times("Small inputs", ("Work", "Time"), rows())


def fitting() -> None:
    """The thesis's EM on 10,000 real contexts of four words a side: 5 restarts of 50 steps."""
    features, ids = Words("hr"), {}
    windows = (features.content(line)[:8] for line in texts()[0])
    windows = [set(window) for window in islice((w for w in windows if len(w) == 8), 10_000)]
    columns = np.array([ids.setdefault(word, len(ids)) for window in windows for word in window])
    rows, size = np.arange(len(windows)).repeat(list(map(len, windows))), len(windows)
    ones, nothing = np.ones(len(rows), np.float32), np.zeros(size, bool)
    thesis = from_config("biocic2010").get_pipe("wsd_em").settings
    settings = read_settings(vars(thesis) | {"stop": "steps", "max_steps": 50})
    features = Features(rows, columns.astype(np.uint64) + 1, ones, rows)
    contexts, unknown = Contexts(nothing, {WindowView(): features}, {}), np.full(size, -1)

    def row(senses):
        requests = [Request(ANY_POS, senses)]
        task = Task(
            Graph(contexts), nothing.astype(int), unknown, nothing, unknown, [], requests, nothing
        )
        ours = cpu_time(lambda: fit_word(task, settings, view_weights(contexts.views, settings)))
        theirs = cpu_time(
            lambda: plain_em(sparse.csr_array((ones, (rows, columns))), senses, 5, 50)
        )
        return senses, ours, theirs, f"{theirs / ours:.1f}×"

    show_times(
        "The thesis's EM on 10,000 contexts, 5 restarts of 50 steps",
        ("Senses", "wsd_em, s", "Plain SciPy EM, s", "Speed-up"),
        map(row, (2, 3, 5)),
    )


def encoder() -> None:
    """All cores, on Cro36WSD's sentences. The peer's batch size is chosen on other ones."""
    lines = [Line(*i[2:]) for i in cro36wsd(ARGS.data, "test")]
    random.Random(0).shuffle(lines)
    trial, lines = lines[:96], lines[96:496]
    ours, plain = load_encoder(ARGS.encoder), PlainEncoder(ARGS.encoder)

    def timed(work, *arguments):
        start = time.perf_counter()
        return work(*arguments), time.perf_counter() - start

    size = min((4, 8, 16, 32), key=lambda size: timed(plain, trial, ours.network.inner, size)[1])
    exact, theirs = timed(plain, lines, ours.network.inner, size)
    rows = [
        (
            f"`transformers` in float32, in sorted batches of {size}",
            f"{len(lines) / theirs:.1f}",
            "",
            "",
        )
    ]
    for name, layers in (("wsd_em", "inner"), ("With the top layer, for glosses", "both")):
        vectors, seconds = timed(ours.encode, lines, layers)
        cosine = np.vecdot(unit_rows(vectors[:, : ours.width]), unit_rows(exact)).mean()
        rows.append(
            (name, f"{len(lines) / seconds:.1f}", f"{theirs / seconds:.2f}×", float(cosine))
        )
    show_times("The encoder", ("System", "Lines a second", "Speed-up", "Cosine with float32"), rows)


def classla() -> None:
    """Needs Croatian models in CLASSLA_RESOURCES_DIR."""
    lines, seconds, senses = texts()[1][:1500], [], []
    nine = train(texts()[0], words=NINE).get_pipe("wsd_em").senses
    for words in (None, NINE.split(",")):
        nlp = from_config("hr_em", lemmatizer={"factory": "classla_lemmatizer", "words": words})
        nlp.get_pipe("wsd_em").senses = nine
        nlp("Virus je tu.")
        start = time.process_time()
        docs = list(nlp.pipe(lines))
        seconds.append(time.process_time() - start)
        senses.append([token._.sense for doc in docs for token in doc])
    differing = sum(a != b for a, b in zip(*senses, strict=True))
    speeds = (f"{len(senses[0]) / s:,.0f}" for s in seconds)
    row = *speeds, f"{seconds[0] / seconds[1]:.1f}×", f"{differing} of {sum(map(bool, senses[0]))}"
    show_times(
        "classla, the nine words",
        ("Tokens/s, every sentence", "With --only-targets", "Speed-up", "Senses that differ"),
        [row],
    )


PARTS = {f.__name__: f for f in (tagging, latency, encoder, fitting, classla)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS, cached=False)
    for part in ARGS.parts:
        PARTS[part]()
