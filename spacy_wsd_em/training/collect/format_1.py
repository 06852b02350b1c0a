"""Collect the sentences and labels that a model of format 1 held."""

from ...arrays import groups
from ...corpus.records import Label, Record
from ...model.sense_model import SenseModel
from ...workbench.decisions import LineLabel
from ...workbench.store import Workbench
from .inputs import Inputs
from .labels import label_rows
from .lexicon import by_frequency, commonest_keys
from .sampling import lowest
from .spool import Spool
from .storing import store_samples


def collect_format_1(bench: Workbench, model: SenseModel, inputs: Inputs) -> None:
    """Store the model's lines in a workbench that has its words, and log their labels."""
    assert model.format_1_lines is not None
    lines = [(word.lemma, x) for word in model.words for x in model.format_1_lines.of(word)]

    def read(*, decided: bool) -> Spool:
        records = (
            Record(line.document, {}, line.text, [Label(line.start, line.end, line.sense, lemma)])
            for lemma, line in lines
            if line.decided == decided
        )
        return inputs.spooler.whole(records, "the model's sentences")

    labels = (spool := read(decided=True)).all_labels
    spool.extend(read(decided=False))
    if not spool.size:
        return
    rows = label_rows(spool, 0, model.settings)
    rows["word"] = [model.index[label.given_lemma] for label in spool.all_labels]
    decisions = [
        LineLabel(context, label.form_key, label.given_lemma, label.sense)
        for context, label in zip(rows["context"][: len(labels)].tolist(), labels, strict=True)
    ]
    bench.log.add_labels(decisions, bench.words())
    bench.put("commonest", commonest_keys(by_frequency([getattr(spool, model.settings.terms)])))
    rows = lowest(rows)
    samples = {
        (lemma := model.words[number].lemma): (bench.occurrences(lemma), rows[index])
        for number, index in groups(rows["word"])
    }
    store_samples(bench, samples, spool.chunks, inputs.workers)
