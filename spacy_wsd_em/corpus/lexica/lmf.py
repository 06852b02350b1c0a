"""Read a wordnet in WN-LMF as a dictionary."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...notes import Notes
from ...text import normalise
from ..wordnet import WordnetSense, read_wordnets
from .ids import is_qualified, sense_id
from .markup import elements
from .senses import Listed, Quote, note_unused, tidy

_UNUSED = "Form Pronunciation Tag Count SenseRelation SynsetRelation SyntacticBehaviour".split()


def read(path: Path, notes: Notes) -> Iterator[Listed]:
    """Yield each word's senses in their order. A sense goes by the id of its synset."""
    names, entries, sources = _details(path, notes)
    words: dict[str, dict[str, WordnetSense]] = defaultdict(dict)
    for sense in (sense for wordnet in read_wordnets(path) for sense in wordnet.senses):
        words[normalise(sense.word)].setdefault(sense.synset.id, sense)
    for senses in words.values():
        for sense in _in_order(list(senses.values())):
            synset = sense.synset
            # In our exports, the sense's own id is the one that says which sense it was.
            id = sense_id(sense.id) if is_qualified(sense.id) else synset.id
            quotes = [Quote(x, source=sources.get(x, "")) for x in sense.examples + synset.examples]
            synonyms = ", ".join(other for other in synset.words if other != sense.word)
            texts = names.get(sense.id, ""), synset.definition, quotes, synset.ili, synonyms
            yield Listed(sense.word, entries.get(sense.id, ""), sense.tag, id, *texts)


def _in_order(senses: list[WordnetSense]) -> list[WordnetSense]:
    """Sort by `n`, which most wordnets count anew for each part of speech."""
    runs_on = len({sense.number for sense in senses}) == len(senses)
    tags = [sense.tag for sense in senses]
    return sorted(senses, key=lambda x: (0 if runs_on else tags.index(x.tag), x.number))


def _details(path: Path, notes: Notes) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    """Return what only a dictionary needs: senses' names and entries, and examples' sources."""
    names, entries, sources = {}, {}, {}
    for element in elements(path):
        if element.tag in _UNUSED:
            note_unused(notes, element.tag)
        elif element.tag == "Example" and "source" in element.attrib:
            sources[tidy(element.text or "")] = element.attrib["source"]
        elif element.tag == "LexicalEntry":
            for sense in element.findall("Sense"):
                entries[id := sense.get("id", "")] = element.get("id", "")
                names[id] = sense.get("title", "")
        if element.tag in ("LexicalEntry", "Synset"):
            element.clear()  # a large wordnet need not be in memory twice
    return names, entries, sources
