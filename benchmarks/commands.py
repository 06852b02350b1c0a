"""Every command and every Python call, on four sizes of text."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from itertools import batched, cycle, islice
from pathlib import Path

import spacy
import srsly

from common import arguments, scratch
from spacy_wsd_em.cli.demo import SAMPLE
from synthetic import real_lines, write_corpus
from timing import WSD_EM, hide_torch, run, show_times

SENTENCE = "Grad je uništio vinograde."
GROUPS, LABELS = 4, 2000
# Each is timed in a process of its own, after the imports and `nlp = spacy.load(model)`.
CALLS = {
    "train": "wsd.train(text, words=words, progress=False)",
    "train --from, one label": "wsd.train(labels=label, nlp=nlp, retrain=True, progress=False)",
    "tag": "for doc in nlp.pipe(x['text'] for x in srsly.read_jsonl(text)): pass",
    "evaluate": "wsd.evaluate(nlp, gold, progress=False)",
    "explain": "wsd.explain(nlp, nlp(sentence)[0])",
    "ask WORD": "wsd.ask(nlp, 'grad')",
    "compare": "wsd.compare(nlp, text, 'group', progress=False)",
    "rename": "nlp.get_pipe('wsd_em').senses.rename('grad', 'grad#1', 'x'); nlp.to_disk(out)",
    "(load)": "spacy.load(model)",
    "(render)": "wsd.render(nlp(sentence))",
}
PROGRAM = """
import json, sys, time, spacy, srsly, spacy_wsd_em as wsd
model, text, label, gold, out, sentence, words = json.loads(sys.argv[1])
nlp = spacy.load(model)
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""


def corpus(size: str):
    """Return a size's name, lines, lines a document, and targets if they are not picked."""
    if size == "sentence":
        return "A sentence", [SENTENCE], 1, "grad:1"
    if size == "sample":
        return (
            "The sample",
            (SAMPLE / "corpus.txt").read_text("utf-8").splitlines(),
            1,
            "grad:2,virus:2",
        )
    lines = real_lines(ARGS.data)
    if size == "hr-text":
        return "`hr-text`", lines, 50, None
    large = write_corpus(ARGS.data, scratch("large.txt"), 10 * sum(len(x.split()) for x in lines))
    return "Ten times that", large.read_text("utf-8").splitlines(), 50, None


def write_gold(model: Path, text: Path, gold: Path) -> None:
    """The model's own answers, since only the time matters."""
    texts = (line for x in srsly.read_jsonl(text) for line in x["text"].split("\n"))
    records = (
        {"text": doc.text, "spans": [{"start": t.idx, "end": t.idx + len(t), "label": "x"}]}
        for doc in spacy.load(model).pipe(texts)
        for t in islice((token for token in doc if token._.sense), 1)
    )
    srsly.write_jsonl(gold, islice(records, LABELS))


def until_listening(model: Path) -> float:
    start, command = time.perf_counter(), [*WSD_EM, "review", model, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        server.stdout.readline()
        seconds = time.perf_counter() - start
        server.terminate()
    return seconds


def timings(folder: Path, lines, length: int, words: str | None):
    """Yield each command's name, seconds and GB, and the seconds of its Python call, if any."""
    model, text, label, gold, out = (folder / x for x in "m t.jsonl l.jsonl g.jsonl out".split())
    documents = zip(cycle(range(GROUPS)), batched(filter(None, lines), length, strict=False))
    records = (
        {"id": f"d{n}", "group": g, "text": "\n".join(x)} for n, (g, x) in enumerate(documents)
    )
    srsly.write_jsonl(text, records)
    srsly.write_jsonl(
        label, [{"text": "Grad pada.", "spans": [{"start": 0, "end": 4, "label": "tuča"}]}]
    )
    named = ["--words", words] if words else []
    commands = {
        "train": ["train", text, *named, "-o", model],
        "tag": ["tag", model, text, "-o", folder / "tagged.jsonl"],
        "evaluate": ["evaluate", model, gold],
        "explain": ["explain", model, SENTENCE],
        "senses": ["senses", model],
        "senses WORD": ["senses", model, "grad"],
        "ask WORD": ["ask", model, "grad"],
        "report": ["report", model, "-o", folder / "page.html"],
        "export, the inventory": ["export", model, "-o", folder / "senses.csv"],
        "export --format dmlex": ["export", model, "--format", "dmlex", "-o", folder / "d.json"],
        "freq, one word": ["freq", model, text, "--by", "group", "--words", "grad"],
        "compare": ["compare", model, text, "--by", "group"],
        "annotate": ["annotate", text, "-o", folder / "shards"],
        "sweep, two values": [
            "sweep",
            text,
            "--words",
            words or "grad:2",
            "--gold",
            SAMPLE / "labels.jsonl",
            "--vary",
            "window=5,20",
        ],
        "rename": ["rename", model, "grad#1", "naselje"],
        "split": ["split", model, "grad#1"],
        "merge": ["merge", model, "grad#1", "grad#2"],
        "train --from, one label": ["train", "--from", model, "--labels", label, "-o", model],
        "erase, that label's line": ["erase", model, label.name],
    }
    needs_more = ("compare", "split", "merge") if words == "grad:1" else ()
    values = json.dumps([*map(str, (model, text, label, gold, out)), SENTENCE, words])

    def python(name: str) -> float | None:
        if name not in CALLS:
            return None
        with (printed := folder / "printed").open("w") as file:
            run(sys.executable, "-c", PROGRAM.format(CALLS[name]), values, output=file)
        return float(printed.read_text())

    for name in (name for name in commands if name not in needs_more):
        yield name, *run(*WSD_EM, *commands[name]), python(name)
        if name == "train":
            write_gold(model, text, gold)
    yield "review, until it listens", until_listening(model), None, None
    for name in ("(load)", "(render)"):
        yield name, None, None, python(name)


def main() -> None:
    by_command, by_call, sizes = defaultdict(dict), defaultdict(dict), []
    for number, (size, *text) in enumerate(map(corpus, ARGS.parts)):
        sizes.append(size)
        (folder := scratch(str(number))).mkdir()
        for name, seconds, memory, called in timings(folder, *text):
            print(size, name, seconds, memory, called, file=sys.stderr)
            if seconds:
                by_command[name][size] = f"{seconds:.1f}" + f" / {memory or 0:.1f}" * bool(memory)
            if called:
                by_call[name][size] = f"{called:.2f}" if called < 10 else f"{called:.0f}"
    for name in ("demo", "config", "--help"):
        by_command[name]["The sample"] = "{:.1f} / {:.1f}".format(*run(*WSD_EM, name))
    for title, found in (
        ("Commands, in seconds / GB", by_command),
        ("The same in Python, in seconds, once the model is loaded", by_call),
    ):
        rows = ((name, *(own.get(size, "–") for size in sizes)) for name, own in found.items())
        show_times(title, ("", *sizes), rows)


if __name__ == "__main__":
    ARGS = arguments(__doc__, ("sentence", "sample", "hr-text", "tenfold"))
    hide_torch()
    main()
