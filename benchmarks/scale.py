"""Training on much text, a live review, and work that grows with its input."""

import json
import subprocess
import time
from urllib import request

import numpy as np
import srsly

from common import arguments, scratch, train
from synthetic import THESIS_WORDS, real_lines, write_corpus
from timing import NINE, WSD_EM, hide_torch, run, show_times, tokenizing_time


def training() -> None:
    """T is measured on about 20,000 even lines, and scaled up by size."""

    def rows():
        thesis = write_corpus(ARGS.data, scratch("corpus.txt"), THESIS_WORDS)
        for name, corpus in (("`hr-text`", ARGS.data / "hr-text"), ("119M, synthetic", thesis)):
            with thesis.open(encoding="utf-8") as file:
                lines = file.readlines() if corpus is thesis else real_lines(ARGS.data)
            timed = lines[:: len(lines) // 20_000]
            t = tokenizing_time(timed) * sum(map(len, lines)) / sum(map(len, timed))
            del lines
            for targets, words in (("nine", ["--words", NINE]), ("5,000", [])):
                seconds, memory = run(*WSD_EM, "train", corpus, *words, "-o", scratch("scaled"))
                yield (
                    name,
                    targets,
                    f"{t:.0f}",
                    f"{seconds:.0f}",
                    f"{seconds / t:.2f}",
                    f"{memory:.1f}",
                )

    header = "Text", "Targets", "T, s", "Wall time, s", "In T", "Memory, GB"
    show_times("`wsd-em train`", header, rows())


def review() -> None:
    """Answers over HTTP, half a second apart, while the model on disk follows."""

    def row(name, *options):
        run(*WSD_EM, "train", ARGS.data / "hr-text", *options, "-o", folder := scratch("reviewed"))
        start, command = time.perf_counter(), [*WSD_EM, "review", folder, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            address = server.stdout.readline().split()[-1]
            starting, times = time.perf_counter() - start, []
            word, opening = timed_request(address.replace("/?", "/word?lemma=zemlja&"))
            lines, address = word["lines"], address.replace("/?", f"/step?sample={word['sample']}&")
            for key in range(20):
                line, origin = word["questions"][0], word["revision"]
                answer = {"id": lines[line][0], "sense": word["senses"][key % 2]["id"]}
                step = {"key": str(key), "word": "zemlja", "action": "label", "lines": [answer]}
                word, seconds = timed_request(address, step | {"asked": True, "origin": origin})
                times.append(seconds)
                time.sleep(0.5)
            server.terminate()
        milliseconds = (f"{1000 * x:.0f}" for x in (opening, np.median(times), max(times)))
        return name, f"{starting:.1f}", *milliseconds

    header = "Words", "Start, s", "Open a word, ms", "An answer, median ms", "The slowest of 20"
    rows = (row(*x) for x in (("2", "--words", "zemlja,grad"), ("5,000",)))
    show_times("A live review of a word with 1,000 contexts", header, rows)


def timed_request(address, body=None):
    start, data = time.perf_counter(), body and json.dumps(body).encode()
    call = request.Request(address, data, {"Content-Type": "application/json"})
    with request.urlopen(call) as answer:
        return json.load(answer), time.perf_counter() - start


def growth() -> None:
    """Work that must grow no faster than its input, from the usual size up."""
    small, line = scratch("small"), "🙂 Vatra je gorjela cijelu noć. "
    lines = [text for text in real_lines(ARGS.data) if " je " in text]
    train(lines[:5000], words="biti:2").to_disk(small)

    def report(size):
        scratch("lines.txt").write_text("\n".join(lines[: 2 * size]), "utf-8")
        page = scratch("page.html")
        return run(*WSD_EM, "report", small, scratch("lines.txt"), "--lines", size, "-o", page)

    def offsets(size):
        starts = range(3, size * (len(line) + 1), len(line) + 1)
        spans = [{"start": start, "end": start + 5, "label": "plamen"} for start in starts]
        srsly.write_jsonl(scratch("long.jsonl"), [{"text": line * size, "spans": spans}])
        return run(*WSD_EM, "train", "--labels", scratch("long.jsonl"), "-o", scratch("long"))

    works = {"report --lines": report, "train, JavaScript's offsets in one document": offsets}
    rows = (
        (name, f"{size:,}", *(f"{x:.1f}" for x in work(size)))
        for name, work in works.items()
        for size in (1000, 10_000, 100_000 if work is offsets else 30_000)
    )
    show_times(
        "Work that must grow no faster than its input",
        ("wsd-em …", "Lines", "Wall time, s", "Memory, GB"),
        rows,
    )


PARTS = {f.__name__: f for f in (training, review, growth)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    hide_torch()
    for part in ARGS.parts:
        PARTS[part]()
