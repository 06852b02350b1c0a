"""`wsd-em freq`"""

from dataclasses import dataclass

from .options import MinProb, OnGroups, ToTable


@dataclass(kw_only=True)
class Freq(ToTable, OnGroups):
    """Count senses across years or genres."""

    min_prob: MinProb = None

    def run(self) -> None:
        from ..report.batching import Pipeline
        from ..report.frequency import sense_frequencies
        from ..report.plots import plot_frequencies

        grouping = self.grouping(keep_missing=True)
        self.check_outputs()
        nlp, tagger = self.load(self.min_prob)
        with self.workers() as workers:
            rows = sense_frequencies(
                Pipeline.of(nlp, tagger), self.documents(), grouping, self.lemmas(nlp), workers
            )
        if self.plot:
            plot_frequencies(rows, self.by, self.plot)
        self.show(rows)  # last, since its reader may close the pipe
