"""Read the public data sets, each in its own format, from one folder."""

import csv
import json
import lzma
import re
import tarfile
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import conllu

NONE_OF_THE_ABOVE = "none"
_PENN = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "PR": "PRON", "WP": "PRON"}
_WORDNET_POS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}


class Instance(NamedTuple):
    lemma: str
    sense: str
    text: str
    start: int
    end: int


class Word(NamedTuple):
    form: str
    lemma: str
    pos: str
    senses: tuple[str, ...] = ()


Document = list[list[list[Word]]]  # paragraphs of sentences


def by_lemma(instances: Iterable[Instance]) -> dict[str, list[Instance]]:
    words = defaultdict(list)
    for instance in instances:
        words[instance.lemma].append(instance)
    return dict(words)


def main_senses(instances: list[Instance]) -> list[str]:
    """The senses that hold a tenth of a word's instances."""
    counts = Counter(i.sense for i in instances if i.sense != NONE_OF_THE_ABOVE)
    return [sense for sense, count in counts.most_common() if count >= counts.total() / 10]


def write_labels(path: Path, instances: Iterable[Instance]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for lemma, sense, text, start, end in instances:
            span = {"start": start, "end": end, "label": sense, "lemma": lemma}
            print(json.dumps({"text": text, "spans": [span]}), file=file)
    return path


def cro36wsd(data: Path, split: str) -> list[Instance]:
    return [
        Instance(
            node.findtext("TARGETLEMMA"),
            node.findtext("SENSEIDS/SENSEID") or NONE_OF_THE_ABOVE,
            node.findtext("SENTENCE"),
            int(node.findtext("STARTINDEX")),
            int(node.findtext("ENDINDEX")),
        )
        for path in sorted((data / "cro36wsd" / split).glob("*.xml"))
        for node in ET.parse(path).iter("INSTANCE")
    ]


def cro36wsd_inventory(data: Path) -> list[tuple[str, str, str, list[str]]]:
    """(word, sense, gloss, examples) for the words that have instances."""
    words = {path.stem[:-2] for path in (data / "cro36wsd" / "train").glob("*.xml")}
    return [
        (
            entry.findtext("LEMMA"),
            sense.findtext("ID"),
            sense.findtext("DEFINITION"),
            [usage.text for usage in sense.iter("USAGE") if usage.text],
        )
        for entry in ET.parse(data / "cro36wsd" / "sense-inventory.xml").iter("ENTRY")
        if entry.findtext("LEMMA") in words
        for sense in entry.iter("SENSE")
    ]


def _from_tokens(lemma: str, sense: str, tokens: list[str], index: int) -> Instance:
    start = sum(len(token) + 1 for token in tokens[:index])
    return Instance(lemma, sense, " ".join(tokens), start, start + len(tokens[index]))


def coarsewsd20(data: Path, split: str) -> list[Instance]:
    instances = []
    for folder in sorted(filter(Path.is_dir, (data / "coarsewsd20").iterdir())):
        names = json.loads((folder / "classes_map.txt").read_text("utf-8"))
        lines = (folder / f"{split}.data.txt").read_text("utf-8").rstrip("\n").split("\n")
        for line, gold in zip(
            lines, (folder / f"{split}.gold.txt").read_text().split(), strict=True
        ):
            index, text = line.split("\t", 1)
            instances.append(_from_tokens(folder.name, names[gold], text.split(" "), int(index)))
    return instances


def _members(archive: Path, pattern: str) -> Iterator[tuple[str, str]]:
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and re.search(pattern, member.name):
                yield member.name, tar.extractfile(member).read().decode("latin-1")


def senseval(data: Path) -> list[Instance]:
    """line, hard, serve and interest"""
    instances = []
    for name, text in sorted(_members(data / "senseval.tar.xz", r"\.pos$")):
        for sense, context in re.findall(
            r'senseid="([^"]+)".*?<context>(.*?)</context>', text, re.S
        ):
            words = re.findall(r'(<head>\s*)?<wf pos="[^>]*>([^<]+)</wf>', context)
            if heads := [index for index, (head, _) in enumerate(words) if head]:
                tokens = [word.strip() for _, word in words]
                instances.append(_from_tokens(Path(name).stem, sense, tokens, heads[0]))
    return instances


def semcor(data: Path, part: str) -> list[Document]:
    """`part` is a pattern for brown1, brown2 or brownv. An untagged word has no lemma."""
    documents = []
    for _, text in sorted(_members(data / "semcor.tar.xz", rf"{part}/tagfiles/br-")):
        document: Document = []
        for tag, attributes, form in re.findall(r"<(p|s|wf|punc)\b([^>]*)>([^<\n]*)", text):
            values = dict(re.findall(r'(\w+)="?([^\s"]+)', attributes))
            if tag == "p" or not document:
                document.append([])
            if tag == "s":
                document[-1].append([])
            elif tag != "p":
                lemma, keys = values.get("lemma", ""), values.get("lexsn", "")
                pos = "PUNCT" if tag == "punc" else _PENN.get(values.get("pos", "")[:2], "X")
                senses = tuple(f"{lemma}%{key}" for key in keys.split(";") if key and lemma)
                pos = _WORDNET_POS[keys[0]] if senses else pos
                document[-1][-1].append(Word(form, lemma, pos, senses))
        documents.append(document)
    return documents


def raganato(data: Path, name: str = "ALL") -> list[Document]:
    [xml] = (data / "raganato").rglob(f"{name}.data.xml")
    lines = xml.with_name(f"{name}.gold.key.txt").read_text().splitlines()
    gold = {key: tuple(senses) for key, *senses in map(str.split, lines)}
    tags = {"PRT": "PART", ".": "PUNCT", "CONJ": "CCONJ"}

    def word(node: ET.Element) -> Word:
        pos = tags.get(node.get("pos"), node.get("pos"))
        return Word(node.text, node.get("lemma"), pos, gold.get(node.get("id"), ()))

    return [[[list(map(word, sentence)) for sentence in text]] for text in ET.parse(xml).getroot()]


def first_senses(data: Path) -> dict[tuple[str, str], str]:
    with lzma.open(data / "wordnet" / "index.sense.xz", "rt") as file:
        keys = [key for key, _, number, _ in map(str.split, file) if number == "1"]
    return {(key.split("%")[0], _WORDNET_POS[key.split("%")[1][0]]): key for key in keys}


def semcor_wsi(data: Path, split: str) -> list[Instance]:
    tags = {"JJ": "ADJ", "NN": "NOUN", "VB": "VERB"}
    with lzma.open(data / "semcor-wsi" / f"{split}.csv.xz", "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [
        Instance(
            f"{row['lemma']}/{tags[row['pos']]}",
            row["lexsn"],
            row["sentence"],
            *map(int, re.findall(r"\d+", row["position"])),
        )
        for row in rows
    ]


def _conllu(path: Path) -> list[conllu.TokenList]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        return conllu.parse(file.read())


def ud_croatian(data: Path, split: str) -> list[conllu.TokenList]:
    return _conllu(data / "ud-croatian-set" / f"hr_set-ud-{split}.conllu")


def located_tokens(text: str, sentences: Iterable[conllu.TokenList]) -> dict:
    """The sentences' tokens by their offsets in the text."""
    tokens, at = {}, 0
    for token in (token for sentence in sentences for token in sentence):
        at = text.index(token["form"], at) + len(token["form"])
        tokens[at - len(token["form"]), at] = token
    return tokens


def parseme(data: Path, split: str) -> list[conllu.TokenList]:
    return _conllu(data / "parseme-hr" / f"{split}.cupt.xz")


def elexis_inventory(data: Path) -> list[list[str]]:
    """Each sense's lemma, tag, id and definition."""
    path = data / "elexis-wsd" / "elexis-wsd-sl_sense-inventory.tsv.xz"
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n").split("\t") for line in file][1:]


def elexis(data: Path) -> list[Document]:
    """Each sentence is a document."""

    def word(token: conllu.Token) -> Word:
        sense = (token["misc"] or {}).get("WSD") or ""
        senses = (sense,) if "~" in sense else ()
        return Word(token["form"], token["lemma"], token["upos"], senses)

    sentences = _conllu(data / "elexis-wsd" / "elexis-wsd-sl_corpus.conllu.xz")
    return [[[list(map(word, sentence))]] for sentence in sentences]
