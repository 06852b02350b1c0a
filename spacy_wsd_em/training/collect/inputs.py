"""Check the sources and read them once, for any number of collections."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain

from spacy.language import Language

from ...arrays import Array
from ...atomic import scratch_folder
from ...context.encoder.loading import RECOMMENDED
from ...context.named_vectors import load_vectors
from ...context.views import costly_views, view_revisions
from ...corpus.concepts import Concepts
from ...corpus.dictionary import Entry, read_dictionary
from ...corpus.files import as_path
from ...corpus.headwords import Target, read_targets
from ...corpus.reading import Annotator, Item, read_items
from ...corpus.records import ReadOptions
from ...errors import WsdError
from ...model.sense_model import WordVectors
from ...morphology.lists import SHTOKAVIAN
from ...notes import Notes
from ...settings import VECTOR_MODES, Settings
from ...text import plainest
from ..sources import Resources, Source, Sources, items_of
from .forms import Forms
from .holding_out import without
from .lexicon import uses_pipeline_vectors
from .spool import Spool, Spooler
from .survey import Survey, take_survey
from .synset_labels import SynsetLabels


class Inputs(ExitStack):
    """The spooled sources, and the workers. Leaving the `with` block deletes the spool."""

    def __init__(
        self, nlp: Language, annotator: Annotator, sources: Sources, resources: Resources
    ) -> None:
        super().__init__()
        sources.check()
        self.nlp, self.annotator, self.sources = nlp, annotator, sources
        self.lang = nlp.lang or "xx"
        self.notes = Notes()
        self.label_options = ReadOptions(sources.encoding, sources.columns, True, self.notes)
        self.entries: list[Entry] = []
        self.concepts: Concepts | None = None  # of the wordnets, if there are any
        self.synset_labels: SynsetLabels | None = None
        self.known: set[str] = set()  # the targets of the workbench and of the dictionary
        self.labels, self.corpus, self.background = Spool(), Spool(), Spool()
        self.learned_vectors: dict[object, WordVectors | None] = {}  # a sweep asks many times
        self.named_vectors = cache(load_vectors)
        self._read_targets = cache(partial(read_targets, lang=self.lang, encoding=sources.encoding))
        with ExitStack() as stack:
            self.workers = stack.enter_context(resources.workers())
            self.spooler = Spooler(annotator, self.workers, paragraphs=False)
            self.push(stack.pop_all())

    def read(self, variants: Sequence[Settings], known: Collection[str] = ()) -> None:
        """Check all that can be checked, then spool the text for any of these settings.

        `known` has the words of the workbench, if this is a retraining.
        """
        sources = self.sources
        if all(s.method == "bayes" for s in variants) and not known:
            self.sources = sources = _for_bayes(sources)
        if sources.dictionary is not None:
            path, encoding = as_path(sources.dictionary), sources.dictionary_encoding
            entries = read_dictionary(path, self.lang, encoding, self.notes)
            self.entries = [replace(x, lemma=self.annotator.spell(x.lemma)) for x in entries]
            if self.lang in SHTOKAVIAN:
                self._keep_se(variants, known)
        self.known = {*known, *(entry.lemma for entry in self.entries)}
        if sources.wordnet:
            self._read_wordnets(variants, retraining=bool(known))
        for settings in variants:
            self._check(settings, known)
        named = {target.lemma for settings in variants for target in self.targets(settings)}
        phrases = (x for x in named | self.known if " " in x)
        self.spooler.phrases = frozenset(
            map(plainest, phrases) if sources.labels or sources.mixed else ()
        )
        self.spooler.paragraphs = paragraphs = any(
            settings.needs_paragraphs for settings in variants
        )

        labels, options = sources.mixed or sources.labels, self.label_options
        options.retraining = bool(known)
        self.labels = self._read(labels, "the labels", options, paragraphs and not known)
        self._check_labels(variants, retraining=bool(known))
        self.corpus = self._read(
            sources.corpus, "the corpus", options := self._options(), paragraphs
        )
        self._refuse_reviews(options, retraining=bool(known))
        if sources.mixed and not any(self.labels.labels):
            self.corpus, self.labels = self.labels, self.corpus
        self.background = self._read(sources.background, "the background", self._options(), False)
        self.workers.retire()  # their vocabularies are large, and no longer needed

    def read_corpus_alone(self, settings: Settings) -> None:
        """Spool a corpus that is only to be shown, whatever labels it may have."""
        self.spooler.paragraphs = settings.needs_paragraphs
        for part in self.spooler(
            read_items(items_of(self.sources.corpus), self._options()), "text"
        ):
            part.labels = [[]]
            self.corpus.extend(part)
        self.workers.retire()

    @contextmanager
    def holding_out(self, sentences: Array) -> Iterator[None]:
        """Hide the sentences with these hashes from every source, for the length of the block."""
        spools = self.labels, self.corpus, self.background
        with scratch_folder(self.spooler.folder) as folder:
            self.labels, self.corpus, self.background = (
                without(spool, sentences, folder) for spool in spools
            )
            self.learned_vectors = {}
            vars(self).pop("survey", None)
            yield
        self.labels, self.corpus, self.background = spools

    def targets(self, settings: Settings) -> list[Target]:
        """Return the targets that the setting `words` names."""
        # A dictionary has "tući se" among the senses of tući.
        verbs = {f"{entry.lemma} se": entry.lemma for entry in self.entries if entry.reflexive}
        return [x._replace(lemma=verbs.get(x.lemma, x.lemma)) for x in self._named(settings)]

    @cached_property
    def survey(self) -> Survey:
        return take_survey([self.labels, self.corpus, self.background], self.workers)

    def _keep_se(self, variants: Sequence[Settings], known: Collection[str]) -> None:
        """Make a verb that is listed only with "se" a phrase, unless it is wanted without."""
        named = (target.lemma for settings in variants for target in self._named(settings))
        plain = {*known, *named, *(entry.lemma for entry in self.entries if not entry.reflexive)}
        if self.sources.labels or self.sources.mixed:  # a label names the verb, as a rule
            plain |= {x.lemma for x in self.entries if f"{x.lemma} se" not in known}
        self.entries = [
            x if x.lemma in plain else replace(x, lemma=f"{x.lemma} se", reflexive=False)
            for x in self.entries
        ]

    def _named(self, settings: Settings) -> Iterator[Target]:
        if (words := settings.words) is not None:
            for target in self._read_targets(words if isinstance(words, str) else tuple(words)):
                yield target._replace(lemma=self.annotator.spell(target.lemma))

    def _read_wordnets(self, variants: Sequence[Settings], *, retraining: bool) -> None:
        for settings in variants:
            check_for_wordnet(settings, has_text=retraining or self.sources.corpus is not None)
        self.concepts = Concepts(self.sources.wordnets, self.lang)
        self.synset_labels = SynsetLabels(self.concepts, self.annotator.apart, self.notes)
        self.known |= self.concepts.own_words

    def _items(self, source: Source, options: ReadOptions) -> Iterator[Item]:
        if not (options.labels and (synsets := self.synset_labels)):
            return read_items(items_of(source), options)
        return synsets.own_documents(read_items(synsets.without_corpora(items_of(source)), options))

    def _options(self) -> ReadOptions:
        return ReadOptions(self.sources.encoding, self.sources.columns, notes=self.notes)

    def _read(
        self, source: Source, what: str, options: ReadOptions, needs_paragraphs: bool
    ) -> Spool:
        spool, unused = Spool(), f"labels in {what} not used: give them as labels"
        for part in self.spooler(self._items(source, options), what):
            if needs_paragraphs and not (spool.chunks or part.has_paragraphs):
                raise WsdError(
                    f"The window is set in paragraphs, but there are none in {what}. Mark them "
                    "(line breaks, `# newpar` or <p>), or set the window in words or sentences."
                )
            if options.labels:
                self.notes.update(part.notes)
            else:
                self.notes.add(unused, count=len(part.all_labels))
                part.labels = [[]]
            spool.extend(part)
        if not options.labels:
            for file, count in options.unread_labels.items():
                self.notes.add(unused, file, count=count)
        return spool

    def _check(self, settings: Settings, known: Collection[str]) -> None:
        if self.sources.labels is None:
            named = {target.lemma for target in self.targets(settings)}
            Forms(self.annotator, self.lang).check_not_inflected(named - self.known)
        uses_pipeline_vectors(self.nlp, settings)
        if settings.vectors not in VECTOR_MODES:
            self.named_vectors(settings.vectors)
        if not known:  # a retraining keeps the revisions that it has
            view_revisions(settings)

    def _check_labels(self, variants: Sequence[Settings], *, retraining: bool) -> None:
        if self.label_options.edited and not retraining:
            raise WsdError("The labels change a model's senses. Name it with --from.")
        bayes = any(settings.method == "bayes" for settings in variants)
        is_described = self.entries or self.concepts or retraining
        needed = self.sources.labels is not None or (bayes and not is_described)
        options, uses = self.label_options, self.synset_labels and self.synset_labels.uses
        if needed and not (any(self.labels.labels) or options.edits or options.steps or uses):
            raise no_labels(self.notes)

    def _refuse_reviews(self, corpus: ReadOptions, *, retraining: bool) -> None:
        """Refuse a corpus that is somebody's decisions, which would go unused."""
        reviews = {*corpus.lineages.values(), *corpus.edited}
        if retraining and self.sources.labels is None:
            reviews |= corpus.reviews
        if files := sorted(reviews - self.label_options.files):
            raise WsdError(
                f"{files[0]} is a review, and as a corpus its decisions would be ignored. "
                "Give it with --labels, which takes one file each time."
            )


def check_for_wordnet(settings: Settings, *, has_text: bool) -> None:
    """Refuse settings under which nothing could read a wordnet's glosses."""
    if not costly_views(settings, training=has_text):
        raise WsdError(
            f"A wordnet needs an encoder, such as --encoder {RECOMMENDED}. With a corpus, "
            "--teacher can take its place; and --dictionary reads a wordnet with neither."
        )


def no_labels(notes: Notes) -> WsdError:
    reasons = "".join(f" {line}." for line in notes.lines())
    return WsdError(
        "There are no labels to learn from. Give spans in JSONL, Sense= in CoNLL-U, or "
        f'doc.spans["senses"]; or train from raw text with method = "em".{reasons}'
    )


def _for_bayes(sources: Sources) -> Sources:
    """Use the corpus as the labels if there are no labels or dictionary, else as background."""
    if sources.corpus is None:
        return sources
    if sources.labels is None and sources.dictionary is None and not sources.wordnet:
        return replace(sources, corpus=None, labels=sources.corpus)
    background = chain(items_of(sources.corpus), items_of(sources.background))
    return replace(sources, corpus=None, background=background)
