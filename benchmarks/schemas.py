"""Check exports against the published schemas, read them back, and read DMLex's own examples."""

import argparse
import json
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import jsonschema
import wn.lmf
import wn.validate
import xmlschema
from lxml import etree

from common import scratch, show, train
from datasets import cro36wsd, cro36wsd_inventory
from spacy_wsd_em import WsdError
from spacy_wsd_em.cli.demo import SAMPLE, SAMPLE_WORDS
from spacy_wsd_em.corpus.dictionary import Entry, read_dictionary
from spacy_wsd_em.corpus.lexica.senses import tidy
from spacy_wsd_em.notes import Notes
from spacy_wsd_em.pipeline.folders import reading
from spacy_wsd_em.report.lexica import Dictionary, write_dictionary

SCHEMAS = scratch("schemas")
FILES = {
    "dmlex.json": "dmlex",
    "dmlex.xml": "dmlex",
    "tei-lex0.xml": "tei-lex0",
    "wn-lmf.xml": "wn-lmf",
}
# Ids that repeat or are no XML names, homographs, a phrase, markup, and control characters
AWKWARD = """word,sense,gloss,examples,pos,ili
Grȃd¹,1,"<b>naselje</b> & ""ulice"" ]]>",Velik  grad\x07 je tu. | Velik grad je tu.,n,i1
grad²,grad#2,zrna leda\x0b,😀 Pada ~.,n,i 2
grad²,wsd.a.b,zrna leda\x0b,Oluja i grad,n,
rak,1,,Ulovio je raka.,n,i1
rak,corpus,,Ima rak pluća.,n,
rak,ș ǆ:x,hodati unatrag,,v,
tući se,rak-noun,boriti se,Djeca se tuku.,v,
glavni grad,1,sjedište vlade,Glavni je grad Zagreb.,,
"""


def faults(path: Path) -> list[str]:
    """What the published schema, and for a wordnet `wn` too, has against an export."""
    if path.suffix == ".json":
        return [x.message for x in _json_schema().iter_errors(json.loads(path.read_bytes()))]
    if path.name.endswith("dmlex.xml"):
        return [error.reason for error in _xml_schema().iter_errors(path)]
    tree = etree.parse(path)  # which refuses an xml:id that is bad or repeated
    if path.name.endswith("tei-lex0.xml"):
        schema = etree.RelaxNG(file=str(SCHEMAS / "tei-lex0/TEILex0.rng"))
        return [] if schema.validate(tree) else list(map(str, schema.error_log))
    (dtd := etree.DTD(SCHEMAS / "wn-lmf/WN-LMF-1.4.dtd")).validate(tree)
    [lexicon] = wn.lmf.load(path, progress_handler=None)["lexicons"]
    report = wn.validate.validate(lexicon, select=["E"], progress_handler=None)
    return [*map(str, dtd.error_log), *(x["message"] for x in report.values() if x["items"])]


@cache
def _json_schema() -> jsonschema.Draft202012Validator:
    schema = SCHEMAS / "dmlex/JSON/dmlex_no-crosslingual.schema.json"
    return jsonschema.Draft202012Validator(json.loads(schema.read_bytes()))


@cache
def _xml_schema() -> xmlschema.XMLSchema11:
    return xmlschema.XMLSchema11(SCHEMAS / "dmlex/XML/dmlex_no-crosslingual.xsd")


def read(path: Path, lang: str = "hr") -> list[Entry]:
    return read_dictionary(path, lang, "utf-8", Notes())


def publishers_dictionary(data: Path) -> Path:
    """Cro36WSD's inventory as DMLex."""
    entries = {}
    for word, id, gloss, usages in cro36wsd_inventory(data):
        sense = {"id": id, "definitions": [{"text": gloss}]}
        sense["examples"] = [{"text": text} for text in usages]
        entries.setdefault(word, {"headword": word, "senses": []})["senses"].append(sense)
    resource = {"langCode": "hr", "entries": list(entries.values())}
    (path := scratch("cro36wsd.json")).write_text(json.dumps(resource), "utf-8")
    return path


def models(data: Path) -> Iterator[tuple[str, Path, Path | None]]:
    """Each model's name and folder, and the dictionary that it was trained with."""

    def saved(name: str, corpus, dictionary=None, *, with_workbench=True, **options):
        folder = scratch(name)
        workbench = f"{folder}.workbench" if with_workbench else None
        train(corpus, dictionary=dictionary, workbench=workbench, **options).to_disk(folder)
        return name, folder, dictionary

    (awkward := scratch("awkward.csv")).write_text(AWKWARD, "utf-8")
    texts = [instance.text for instance in cro36wsd(data, "train")]
    yield saved("Cro36WSD", texts, publishers_dictionary(data))
    yield saved("awkward", SAMPLE / "corpus.txt", awkward)
    yield saved("induced", SAMPLE / "corpus.txt", words=SAMPLE_WORDS)
    yield saved("no workbench", SAMPLE / "corpus.txt", words=SAMPLE_WORDS, with_workbench=False)


def exports(name: str, folder: Path, given: Path | None) -> Iterator[list[object]]:
    with reading(folder, None, None) as opened:
        dictionary = Dictionary(opened, name)
        ours = [(w.lemma, s.id, s.name) for w in opened.tagger.senses.words for s in w.senses]
    files = defaultdict(list)  # by their results, which should all be the same
    for file, format in FILES.items():
        write_dictionary(dictionary, format, path := scratch(file))
        errors, back = faults(path), read(path, dictionary.lang)
        named = {(entry.lemma, entry.sense, entry.name or entry.sense) for entry in back}
        # A dictionary gives the senses of tući se to tući.
        named |= {(f"{lemma} se", id, name) for lemma, id, name in named}
        kept = f"{sum(sense in named for sense in ours):,} of {len(ours):,}"
        whole = _survivors(read(given), back) if given else "–"
        files[f"{len(errors)} {errors[0]}" if errors else 0, kept, whole].append(file)
    for results, own in files.items():
        yield [name, "all" if len(files) == 1 else ", ".join(own), *results]


def _survivors(given: list[Entry], back: list[Entry]) -> str:
    """How many senses keep their id, place, definition and ILI, with their examples first."""

    def facts(entries: list[Entry], index: int, examples: int) -> tuple[object, ...]:
        entry = entries[index]
        place = [x.sense for x in entries if x.lemma == entry.lemma].index(entry.sense)
        return place, tidy(entry.gloss), entry.ili, texts(entry)[:examples]

    def texts(entry: Entry) -> list[str]:
        return [*dict.fromkeys(tidy(x.text.replace("~", entry.lemma)) for x in entry.examples)]

    places = {(entry.lemma, entry.sense): index for index, entry in enumerate(back)}
    same = sum(
        facts(given, index, size) == facts(back, places[key], size)
        for index, entry in enumerate(given)
        for key, size in [((entry.lemma, entry.sense), len(texts(entry)))]
        if key in places
    )
    return f"{same} of {len(given)}"


def standard_examples() -> Iterator[list[object]]:
    """The JSON and the XML of an example must give the same senses, or both be refused."""

    def outcome(path: Path) -> list[Entry] | str:
        try:
            return read(path, "en")
        except WsdError as error:
            return str(error).removeprefix(f"{path} ").partition(".")[0]

    paths = (SCHEMAS / "dmlex/examples").glob("*.json")
    pairs = [(outcome(path), outcome(path.with_suffix(".xml"))) for path in paths]
    refused, same = sum(isinstance(x, str) for x, _ in pairs), sum(x == y for x, y in pairs)
    yield [len(pairs) - refused, refused, same]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets (docs/benchmarks.md)")
    parser.add_argument("models", type=Path, nargs="*", help="check these model folders instead")
    args = parser.parse_args()
    with tarfile.open(args.data / "schemas.tar.xz") as archive:
        archive.extractall(SCHEMAS.parent, filter="data")
    chosen = [(path.name, path, None) for path in args.models] or models(args.data)
    header = (
        "Model",
        "Export",
        "Errors",
        "Ids and names read back",
        "Given senses intact",
    )
    show("Exports", header, (row for model in chosen for row in exports(*model)))
    if not args.models:
        show(
            "DMLex's examples",
            ("Read", "Refused as having no senses", "The same from JSON and XML"),
            standard_examples(),
        )


if __name__ == "__main__":
    main()
