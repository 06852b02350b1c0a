import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from spacy.tokens import Doc, Span

from spacy_wsd_em.cli.demo import SAMPLE
from spacy_wsd_em.cli.demo import SAMPLE_WORDS as WORDS  # noqa: F401

ROOT = Path(__file__).parent.parent
CORPUS, LABELS, DICTIONARY = (
    SAMPLE / "corpus.txt",
    SAMPLE / "labels.jsonl",
    SAMPLE / "dictionary.csv",
)
RECORDS = [json.loads(line) for line in LABELS.read_text("utf-8").splitlines()]
TEXTS = [record["text"] for record in RECORDS]
# Sentences that the sample does not hold
CITY = "Gradonačelnik je turistima pokazao muzej u središtu grada."
HAIL = "Oluja s gradom uništila je usjeve i vinograde."
UNSEEN = ROOT / "tests" / "unseen.jsonl"  # model-written and model-labelled
WSD_EM = [sys.executable, "-m", "spacy_wsd_em"]


def senses(doc, attr="sense"):
    return [token._.get(attr) for token in doc if token._.get(attr) is not None]


def sense(nlp, text):
    [found] = senses(nlp(text))
    return found


def results(docs):
    return [(t.idx, t._.sense, round(t._.sense_prob, 5)) for doc in docs for t in doc if t._.sense]


def model_of(nlp):
    return nlp.get_pipe("wsd_em").senses


def copy_model(source, name):
    shutil.copytree(source, name)
    shutil.copy(f"{source}.workbench", f"{name}.workbench")
    return Path(name)


def snapshot(folder="."):
    """Every file under a folder, hidden ones too, with its bytes."""
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def remove_progress_bars(stderr):
    """A bar appears after a second, so its presence depends on the machine's speed."""
    lines = [x for x in stderr.splitlines() if x and not re.search(r"\[\d\d:\d\d.*\] *$", x)]
    return "".join(f"{line}\n" for line in lines)


def flip_bit(path, content):
    """Flip one bit inside the first copy of `content` in the file at `path`."""
    data = bytearray(Path(path).read_bytes())
    data[data.index(bytes(content)) + 2] ^= 0x20
    Path(path).write_bytes(data)


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def decided(nlp, records):
    """The sense that each record's labelled word gets."""
    spans = (record["spans"][0] for record in records)
    docs = nlp.pipe(record["text"] for record in records)
    return [d.char_span(s["start"], s["end"])[0]._.sense for d, s in zip(docs, spans, strict=True)]


def write_jsonl(path, records):
    path = Path(path)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    return path


def labelled(text, word, label, lemma=None):
    span = {"start": text.index(word), "end": text.index(word) + len(word), "label": label}
    return {"text": text, "spans": [span | ({"lemma": lemma} if lemma else {})]}


def with_sense(label):
    return [record for record in RECORDS if record["spans"][0]["label"] == label]


def make_doc(vocab, text):
    """From "word word/POS word/POS=sense", with each word as its own lemma."""
    words, pos, labels = [], [], []
    for item in text.split():
        item, _, label = item.partition("=")
        word, _, tag = item.partition("/")
        words.append(word), pos.append(tag), labels.append(label)
    doc = Doc(vocab, words, lemmas=words, pos=[tag or "X" for tag in pos] if any(pos) else None)
    doc.spans["senses"] = [Span(doc, i, i + 1, label=x) for i, x in enumerate(labels) if x]
    return doc


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
