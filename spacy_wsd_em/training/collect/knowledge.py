"""Gather what a person says of the words: their list, labels, reviews and a dictionary."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ...arrays import Array, groups, mix
from ...corpus.dictionary import Entry
from ...corpus.headwords import Target
from ...corpus.reading import Item
from ...corpus.records import Record
from ...model.inventory import Word
from ...settings import Settings
from ...workbench.schema import EXAMPLE, GLOSS
from ...workbench.store import Workbench
from ..changes import Changes
from .dictionary import UNDESCRIBED, Evidence, describe, dictionary_docs, list_dictionary
from .forms import Forms
from .inputs import Inputs
from .labels import label_rows, log_labels, possible_labels
from .sampling import SPOOLED
from .spool import Chunk, Labelled, Spool
from .targets import check_tags


class Knowledge:
    """The words of one collection, and the spooled lines that they are to keep."""

    def __init__(
        self, bench: Workbench, inputs: Inputs, settings: Settings, changes: Changes
    ) -> None:
        self.bench, self.inputs, self.settings, self.changes = bench, inputs, settings, changes
        self.words = bench.words()
        self.before = bench.words()  # empty in a first training
        self.forms = Forms(inputs.annotator, inputs.lang)
        self.targets: dict[str, list[Target]] = defaultdict(list)
        self.spools = [inputs.labels, inputs.corpus, inputs.background]
        self.rows = [np.zeros(0, SPOOLED)]  # of two rows for one occurrence, the first stays
        self.reviewed_chunks = np.zeros(0, np.int32)  # their lines may be rejected ones
        # The dictionary's entries that have something to learn from, the others, and their words
        self.described: list[Entry] = []
        self.undescribed: list[Entry] = []
        self.in_dictionary: set[str] = set()

    @property
    def chunks(self) -> list[Chunk]:
        return [chunk for spool in self.spools for chunk in spool.chunks]

    def word(self, lemma: str) -> Word:
        if lemma not in self.words:
            self.words[lemma] = Word(lemma)
        return self.words[lemma]

    def add_named_words(self) -> None:
        """Add the words that the settings or the dictionary name, and the dictionary's senses."""
        named = self.inputs.targets(self.settings)
        check_tags([target for target in named if target.lemma not in self.before], self.inputs)
        for target in named:
            self.word(target.lemma)
            self.targets[target.lemma].append(target)
        entries = defaultdict(list)
        for entry in self.inputs.entries:
            if not named or entry.lemma in self.targets:
                entries[entry.lemma].append(entry)
        evidence = Evidence(self.inputs, self.settings)
        self.described = [
            entry
            for lemma, own in entries.items()
            for entry in list_dictionary(
                self.word(lemma), own, self.targets[lemma], self.settings, evidence
            )
        ]
        listed = set(self.described)
        self.undescribed = [e for own in entries.values() for e in own if e not in listed]
        self.in_dictionary = {entry.lemma for entry in self.described}

    def add_labels(self) -> None:
        """Log the labels, and keep a row for each line that is not stored yet."""
        spool = possible_labels(
            self.inputs.labels, self.forms, self.bench.finding.aliases, self.changes.notes
        )
        labels = spool.all_labels
        rows = self._rows_of(spool, 0, self.forms.lemmas_of(labels, set(self.words)))
        rows, changed = log_labels(self.bench, labels, rows, self.words, self.changes.notes)
        self.rows.append(rows)
        self.changes.required |= changed

    def add_reviewed_lines(self, records: list[Record]) -> None:
        """Keep a row for each line that a review has decided, and that is not stored."""
        if records:
            labels, rows = self._add_spool(records, "the review")
            self.reviewed_chunks = rows["chunk"]
            rows["context"] = [int(label.sense) for label in labels]

    def attach_undescribed(self) -> None:
        """Give what else the dictionary knows to the senses that labels name. Note the others."""
        for entry in self.undescribed:
            if sense := self.words[entry.lemma].find(entry.sense):
                describe(sense, entry)
            elif self.settings.start != "random":  # the thesis asks a dictionary only for K
                self.changes.notes.add(UNDESCRIBED, entry.lemma)

    def add_dictionary_lines(self) -> None:
        """Keep a row for each example and gloss, anchored on its sense."""
        self._remove_definition_lines()
        if not (entries := self.described + self._get_lost_glosses()):
            return
        usages = dictionary_docs(entries, self.inputs.annotator.apart, self.forms)
        for source, docs in zip((EXAMPLE, GLOSS), usages, strict=True):
            labels, rows = self._add_spool(docs, "the dictionary")
            rows["source"] = source
            rows["anchor"] = [self.words[x.given_lemma].column_of(x.sense) for x in labels]
            # Two senses may share a text, and both keep it. No label can name it.
            rows["context"] = mix(rows["context"], rows["anchor"] + 1)

    def labelled_words(self) -> Iterator[tuple[Chunk, Array, list[str]]]:
        """Yield each chunk with the positions and the lemmas of its labels and examples."""
        rows, lemmas = np.concatenate(self.rows), list(self.words)
        rows = rows[(rows["source"] != GLOSS) & (rows["end"] == rows["start"] + 1)]
        rows = rows[~np.isin(rows["chunk"], self.reviewed_chunks)]
        chunks = self.chunks
        for number, index in groups(rows["chunk"]):
            words = [lemmas[word] for word in rows["word"][index].tolist()]
            yield chunks[number], rows["start"][index].astype(np.int64), words

    def _get_lost_glosses(self) -> list[Entry]:
        """Return entries for the senses that only a gloss taught, if the word has lost its lines.

        A definition that someone typed is no evidence, so it is left out.
        """
        bench = self.bench
        lemmas = self.before.keys() - self.in_dictionary - bench.sample_sizes().keys()
        if not (lemmas := lemmas - bench.wordnet.lemmas()):
            return []
        excluded = bench.log.get_defined_senses()
        for label in bench.log.labels().values():
            if label.word in lemmas and label.row < (self.changes.first_unmarked or 0):
                sense_id = self.words[label.word].current_id(label.sense)
                excluded.setdefault(label.word, set()).add(sense_id)
        return [
            Entry(lemma, sense.id, sense.gloss)
            for lemma, word in self.before.items()
            if lemma in lemmas
            for sense in word.senses
            if sense.gloss and not sense.induced and sense.id not in excluded.get(lemma, ())
        ]

    def _remove_definition_lines(self) -> None:
        """Remove the lines that were made from the gloss of a sense that someone has defined."""
        for lemma, senses in self.bench.log.get_defined_senses().items():
            rows = self.bench.occurrences(lemma)
            indices = np.flatnonzero(rows["source"] == GLOSS)
            names = {f"dictionary: {lemma} {id}" for id in senses}
            # Only a line from a dictionary file has a headword.
            removed = [
                document.name in names and not json.loads(document.meta)["headword"]
                for document in self.bench.sentences.documents(rows[indices])
            ]
            if any(removed):
                self.bench.put_occurrences(lemma, np.delete(rows, indices[removed]))
                self.changes.new_text.add(lemma)

    def _add_spool(self, items: Iterable[Item], what: str) -> tuple[list[Labelled], Array]:
        """Read more labelled text. Returns its labels, and the rows that are kept for them."""
        spool = self.inputs.spooler.whole(items, what)
        labels, first_chunk = spool.all_labels, len(self.chunks)
        self.rows.append(self._rows_of(spool, first_chunk, [x.given_lemma for x in labels]))
        self.spools.append(spool)
        return labels, self.rows[-1]

    def _rows_of(self, spool: Spool, first_chunk: int, lemmas: list[str]) -> Array:
        """Return a row for each of the spool's labels, as an occurrence of these lemmas."""
        rows = label_rows(spool, first_chunk, self.settings)
        for lemma in lemmas:
            self.word(lemma)
        numbers = {lemma: number for number, lemma in enumerate(self.words)}
        rows["word"] = [numbers[lemma] for lemma in lemmas]
        return rows
