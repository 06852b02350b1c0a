"""Fit one word to its contexts, its dictionary entries and its decisions."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, one_hot
from ...errors import WsdError
from ...model.classifier import Classifier
from ...model.fit_word import fit_word
from ...model.graph import Graph
from ...model.inventory import REJECTED, Column, Sense
from ...model.mixture import Weights, e_step
from ...model.questions import first_answers, questions_to_check
from ...model.rejecting import AS_A_NAME, AS_ANOTHER_WORD, against_forms, within_forms, within_limit
from ...model.shares import implied_prior
from ...model.splitting import split_in_two
from ...model.starts import unexplained_clusters
from ...model.task import Fit, Task
from ...settings import Settings
from ...workbench.decisions import Guess
from .reflexives import barred_reflexives
from .stored_word import Material, StoredWord

# A word that has lost its contexts needs lines for each sense with this share of its uses.
MAIN_SHARE = 0.05
FEWEST_LINES = 20  # and this many in all, or `examples`: what a format 1 model kept
MOST_RECOGNISED = 200  # more labels than this at once are not checked for being answers


@dataclass
class WordFit(StoredWord):
    """One word on its way through a fit, which changes `word`, `rows` and `classifier`."""

    split: str | None = None  # the id of a sense to divide
    required: bool = True  # whether to refuse, if there are too few contexts, or keep the weights
    asked: Collection[int] = ()  # as in `Changes`
    first_unmarked: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.has_few_lines = False  # beside the contexts that it was fitted to before
        self.splits: list[tuple[str, str]] = []  # the ids of each divided sense and its new half
        self.guesses: dict[int, Guess] = {}  # for each new answer, by its row in the log

    def run(self, material: Material, settings: Settings, weights: Weights) -> Array | None:
        """Fit the word. Returns the index of each row's sense, or None if it keeps its weights."""
        task = self.task(material)
        task.barred = barred_reflexives(task, material)
        if self.classifier is not None:
            was_grouped = task.anchors >= 0
            task.asked |= self._new_answers(material)
            present = self._anchor(task, self.classifier)
            if (
                self.word.contexts
                and not was_grouped.any()
                and not self._has_enough(task, settings)
            ):
                return None
            self._divide(task, present, was_grouped)
            if settings.new_senses:
                self._grow(task, present, was_grouped, settings)
            settings = replace(settings, new_senses=False)
            task.has_induced = self.word.began_induced or bool(self._induced_columns().any())
            task.asked &= task.labels >= 0
        fit = self._with_rejections(fit_word(task, settings, weights), task, material)
        log_odds = task.log_odds(fit)
        columns = log_odds.argmax(axis=0)
        is_first = (task.anchors < 0) | np.isin(columns, task.newly_listed)
        anchors = np.where(is_first, columns, task.anchors)
        self.rows["anchor"][self.is_text] = anchors[self.is_text]
        self.classifier = fit.classifier
        if fit.clarity is not None:
            self.word.clarity = fit.clarity
        self._name_columns(fit, columns[self.is_text])
        senses = np.array(self.word.column_senses)[columns]
        self._set_priors(e_step(log_odds)[0][:, self.is_text & (senses < len(self.word.senses))])
        used = {self.word.columns[column].sense for column in np.unique(columns).tolist()}
        if empty := [parent for parent, half in self.splits if not {parent, half} <= used]:
            name = self.word.with_id(empty[0]).name
            raise WsdError(f"{name} has too few unlabelled lines to hold two senses apart.")
        return senses

    def _new_answers(self, material: Material) -> Array:
        """Return whether each row has just been answered, and note what the last fit guessed."""
        first = self.first_unmarked
        is_unmarked = self._marked(lambda mark: first is not None and mark.row >= first)
        is_answer = self._marked(lambda mark: mark.context in self.asked)
        is_known = (self.labels >= 0) & ~is_unmarked & ~is_answer
        if is_unmarked.any():
            is_answer[self._recognised(material, is_unmarked, is_known)] = True
        if is_answer.any():
            probabilities = self.probabilities(material, is_known)
            senses = probabilities.argmax(axis=0)
            ids = [*(sense.id for sense in self.word.senses), REJECTED]
            # An induced sense means nothing until one of its lines is labelled.
            meant = {*senses[is_known | ~self.is_text].tolist()}
            for row in np.flatnonzero(is_answer).tolist():
                guess = ids[senses[row]] if senses[row] in meant and not is_known[row] else None
                self.guesses[self.marks[row].row] = Guess(guess, float(probabilities[:, row].max()))
        return is_answer & self._marked(lambda mark: mark.sense != REJECTED)

    def _recognised(self, material: Material, is_new: Array, is_known: Array) -> list[int]:
        """Return the rows whose labels, which came from a file, prove to answer questions."""
        has_answers = (self.task(material).asked & is_known).any()
        # Answers that come one at a time, past skipped questions, show only when taken together.
        trials = [is_new] if has_answers or not is_known.any() else [is_new, is_new | is_known]
        for is_tried in trials:
            if len(rows := np.flatnonzero(is_tried)) > MOST_RECOGNISED:
                break
            given = is_known & ~is_tried
            order = self.questions(material, questions_to_check(len(rows)), given)
            if has_answers:
                return [row for row in order if is_new[row]]
            choices = int((self.is_text & ~given).sum())
            if len(found := first_answers(rows, self.labels[rows], order, choices)):
                return found.tolist()
        return []

    def _with_rejections(self, fit: Fit, task: Task, material: Material) -> Fit:
        if not (is_rejected := self._marked(lambda mark: mark.sense == REJECTED)).any():
            return fit
        is_name = self._marked(lambda mark: mark.reason == "name")
        is_foreign = is_name | self._marked(lambda mark: mark.reason == "other word")
        classifier, column = fit.classifier, self.word.column_of(REJECTED)
        if is_foreign[is_rejected].all():
            classifier = within_forms(classifier, task, column)
        classifier = within_limit(classifier, task, column)
        has_capital = task.contexts.forms != material.forms
        against = np.where(is_name & has_capital, AS_A_NAME, AS_ANOTHER_WORD * is_foreign)
        return fit._replace(classifier=against_forms(classifier, task, column, against))

    def _anchor(self, task: Task, classifier: Classifier) -> Array:
        """Anchor new contexts on the present model. Returns each context's present column."""
        scores, covers = self._scores(task, classifier), task.covers(task.pos_bits)
        answers = np.where(covers, scores, -np.inf).argmax(axis=0)
        is_covered = covers[: len(classifier.bias)].any(axis=0)
        task.anchors = np.where(
            (task.anchors < 0) & is_covered & self.is_text, answers, task.anchors
        )
        # A merged sense has several columns, and a label goes to the one that fits it best.
        senses = np.array(self.word.column_senses)
        own = np.where(senses[:, None] == senses[task.labels], scores, -np.inf).argmax(axis=0)
        task.labels = np.where(task.labels < 0, -1, own)
        return np.where(task.labels < 0, np.where(is_covered, answers, -1), task.labels)

    def _has_enough(self, task: Task, settings: Settings) -> bool:
        """Return whether a word that lost its contexts has enough lines again to be refitted.

        Raises if it has not, and the fit is required.
        """
        word, columns = self.word, np.append(task.anchors, task.labels)
        shown = {word.columns[column].sense for column in np.unique(columns[columns >= 0])}
        lost = [s.name for s in word.senses if s.share >= MAIN_SHARE and s.id not in shown]
        lines, half = int(self.is_text.sum()), word.contexts / 2
        if self.required and (lost or lines < min(half, FEWEST_LINES, settings.examples or half)):
            fault = f"no line for the sense {lost[0]}" if lost else f"only {lines} lines"
            raise WsdError(
                f"The workbench has {fault} of {word.lemma}, so a refit would lose what the model "
                "knows. Name the corpus that it was learned from."
            )
        self.has_few_lines = lines < half
        return self.required or not (lost or self.has_few_lines)

    def _divide(self, task: Task, present: Array, was_grouped: Array) -> None:
        """Split the sense that was named, and then others until each request has its number."""
        word = self.word
        if self.split and not self._split_best([self.split], task, present, was_grouped):
            raise WsdError(
                f"{word.with_id(self.split).name} has too few unlabelled lines to divide. Add a "
                "corpus with `wsd-em train CORPUS --from`, or give some of its lines a new label."
            )
        for bits, count, _ in self.requests:
            while word.senses_missing(bits, count) > 0:
                ids = word.senses_covering(bits)
                if not self._split_best(ids, task, present, was_grouped):
                    raise WsdError(
                        f"{word.lemma} has too few unlabelled lines for {count} senses. "
                        "Name a corpus too, or ask for fewer."
                    )

    def _split_best(self, ids: list[str], task: Task, present: Array, was_grouped: Array) -> bool:
        """Divide whichever of these senses divides most clearly. Returns False if none can."""
        owners = np.array([*(column.sense for column in self.word.columns), ""])[present]
        splits = {
            id: split
            for id in ids
            if (split := split_in_two(task, np.flatnonzero(owners == id), was_grouped))
        }
        if not splits:
            return False
        parent = max(splits, key=lambda id: splits[id].clarity)
        # The split is made to the senses as they stand, so those become the grouping to keep.
        task.anchors[self.is_text] = present[self.is_text]
        moved = splits[parent].moved[self.is_text[splits[parent].moved]]
        # A decided line still tags as decided, but no longer pulls its like back.
        self.rows["split_off"][moved] |= task.labels[moved] >= 0
        task.labels[moved] = -1
        bits = task.pos_bits[present[moved[0]]]
        whole, half = self.word.with_id(parent), self._add_column(task, present, moved, bits)
        half.split_from = whole.split_from if whole.name == whole.id and whole.induced else parent
        self.splits.append((parent, half.id))
        return True

    def _grow(self, task: Task, present: Array, was_grouped: Array, settings: Settings) -> None:
        """Add a sense for each cluster that is like none of the lines that are understood."""
        is_induced = self._induced_columns()
        has_new_text = was_grouped.any() and not was_grouped[self.is_text].all()
        explained = (task.labels >= 0) | (was_grouped if has_new_text else is_induced[present])
        graph, columns = Graph(task.contexts), present.clip(0)
        for members in unexplained_clusters(graph, columns, explained, None, settings):
            self._add_column(task, present, np.flatnonzero(members), task.covered_bits)

    def _add_column(self, task: Task, present: Array, rows: Array, pos_bits: int) -> Sense:
        """Add an induced sense, and anchor these rows on it."""
        task.anchors[rows] = present[rows] = len(task.pos_bits)
        task.pos_bits.append(pos_bits)
        return self.word.add_sense(None, pos_bits)

    def _name_columns(self, fit: Fit, columns: Array) -> None:
        """Give the fit's own columns senses, numbered by size, and set all the shares."""
        word = self.word
        sizes = np.bincount(columns, minlength=len(fit.pos_bits)) + 1e-3
        if self.listing:  # a few labels say less of the shares than the wordnet does
            sizes[self.listing.columns] += max(FEWEST_LINES - len(columns), 0) * self.listing.shares
        ids = dict(enumerate(column.sense for column in word.columns))
        for column in np.argsort(-sizes, kind="stable").tolist():
            if column not in ids:
                ids[column] = word.add_sense(None, fit.pos_bits[column]).id
        shares = (sizes / sizes.sum()).tolist()
        word.columns = [Column(ids[c], shares[c], bits) for c, bits in enumerate(fit.pos_bits)]
        totals = one_hot(np.array(word.column_senses), len(word.senses)) @ np.array(shares)
        if REJECTED in ids.values():
            totals /= totals.sum()
        for sense, share in zip(word.senses, totals.tolist(), strict=True):
            sense.share = share
        word.contexts, word.labels = len(columns), int((self.labels >= 0).sum())

    def _set_priors(self, probabilities: Array) -> None:
        """Set the senses' priors from the columns' probabilities on the lines that get a sense."""
        senses = self.word.senses
        if probabilities.size and len(senses) > 1:
            summed = one_hot(np.array(self.word.column_senses), len(senses)) @ probabilities
            priors = implied_prior(summed.T, np.array([sense.share for sense in senses]))
            for sense, prior in zip(senses, priors.tolist(), strict=True):
                sense.prior = prior

    def _induced_columns(self) -> Array:
        induced = {sense.id for sense in self.word.senses if sense.induced}
        return np.array([column.sense in induced for column in self.word.columns])
