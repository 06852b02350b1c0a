"""What a workbench still has of the dictionary that the model was trained with."""

import json
from dataclasses import dataclass, field

import numpy as np

from ...corpus.lexica.senses import Quote
from ...model.inventory import Word
from ...training.collect.dictionary import Origin
from ...workbench.schema import EXAMPLE, TEXT
from ...workbench.store import Workbench


@dataclass
class Original:
    """A sense as its dictionary had it."""

    origin: Origin = field(default_factory=Origin)
    examples: list[Quote] = field(default_factory=list)


def originals(bench: Workbench, word: Word) -> dict[str, Original]:
    """Return those of the word's senses that came from a dictionary, by their present ids."""
    rows = bench.occurrences(word.lemma)
    if not len(rows := rows[rows["source"] != TEXT]):
        return {}
    rows["line"][:, [0, 3]] = 0, np.iinfo(np.int32).max  # the whole text, however long
    origins = [_origin(document.meta) for document in bench.sentences.documents(rows)]
    lines, found = bench.sentences.lines(rows), dict[str, Original]()
    for row in np.lexsort((rows["sentence"], [x.example for x in origins], rows["anchor"])):
        origin, line = origins[row], lines[row]
        id = word.current_id(word.columns[rows["anchor"][row]].sense)
        examples = found.setdefault(id, Original(origin)).examples
        if rows["source"][row] != EXAMPLE:
            if origin.example:  # one that does not use its word is stored as a gloss is
                examples.append(Quote(line.text.partition(": ")[2], source=origin.source))
        elif origin.example or line.text != f"{word.lemma} se":  # training adds that one
            examples.append(Quote(line.text, line.start, line.end, origin.source))
    return found


def _origin(meta: str) -> Origin:
    return Origin(**{k: v for k, v in json.loads(meta).items() if k in Origin._fields})
