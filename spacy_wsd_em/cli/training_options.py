"""The arguments of the commands that lemmatize a corpus, and of those that learn from one."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Option

from ..errors import WsdError
from .options import Component, Files, OnText, Processes, Quiet, Scheduler, Words, WorkDir

if TYPE_CHECKING:
    from spacy.language import Language

    from ..training.sources import Resources, Sources

PIPELINE_OPTIONS = ("lang", "lemmatizer", "pipeline", "config", "only_targets")


def check_assignments(texts: list[str] | None) -> list[str] | None:
    if wrong := [text for text in texts or () if "=" not in text]:
        raise BadParameter(f"{wrong[0]!r} must have the form NAME=VALUE")
    if len(assignments(texts)) < len(texts or ()):
        raise BadParameter("a name is given twice")
    return texts


def assignments(texts: list[str] | None) -> dict[str, str]:
    """Return the names and values of some NAME=VALUE options."""
    pairs = (text.partition("=") for text in texts or ())
    return {name.strip().replace("-", "_"): value for name, _, value in pairs}


def typed(text: str) -> Any:
    """Return a setting's value: what the text means as JSON, or else the text."""
    try:
        return json.loads(text)
    except ValueError:
        return text


@dataclass(kw_only=True)
class Lemmatizing(OnText):
    files: Files = None
    words: Words = None
    lang: Annotated[str | None, Option(metavar="CODE", help="Default: hr, or a wordnet's.")] = None
    lemmatizer: Annotated[
        Literal["light", "classla", "classla-nonstandard", "classla-web"] | None,
        Option(help="Default: light."),
    ] = None
    only_targets: Annotated[
        bool, Option("--only-targets", help="Run classla only where one of --words may be.")
    ] = False
    pipeline: Annotated[
        str | None, Option(metavar="NAME", help="A spaCy pipeline that sets lemmas.")
    ] = None
    config: Annotated[
        str | None, Option(metavar="FILE", help="A config file, or a packaged config's name.")
    ] = None
    processes: Processes = None
    scheduler: Scheduler = None
    quiet: Quiet = False

    def make_pipeline(self) -> Language:
        import srsly

        from ..corpus.files import MANIFEST
        from ..pipeline.assembly import from_config, load_pipeline

        lang, lemmatizer, pipeline = self.lang, self.lemmatizer, self.pipeline
        manifests = [path / MANIFEST for path in self.files or () if (path / MANIFEST).is_file()]
        if manifests and not (lemmatizer or pipeline or self.config):
            # Shards are tagged best by the pipeline that lemmatized them.
            earlier = srsly.read_json(manifests[0])["options"]
            lang, lemmatizer = lang or earlier["lang"], earlier["lemmatizer"]
            pipeline = earlier["pipeline"]
        if not pipeline:
            return from_config(self.config or "light", lang, self._lemmatizer(lemmatizer, lang))
        if lemmatizer or self.config or self.only_targets:
            raise WsdError(
                "--pipeline brings its own lemmatizer. Leave out --lemmatizer and --config."
            )
        if lang not in (None, (nlp := load_pipeline(pipeline)).lang):
            raise WsdError(f"--lang is {lang}, but the pipeline's language is {nlp.lang}.")
        return nlp

    def _lemmatizer(self, name: str | None, lang: str | None) -> dict[str, Any] | None:
        """Return the config of the lemmatizer, or None to keep that of the pipeline's config."""
        from ..corpus.headwords import read_targets
        from ..pipeline.assembly import LEMMATIZERS

        config: dict[str, Any] = dict(LEMMATIZERS.get(name or "", {}))
        if self.only_targets:
            if config.get("factory") != "classla_lemmatizer":
                raise WsdError("--only-targets needs --lemmatizer classla.")
            if not self.words:
                raise WsdError("--only-targets needs --words.")
            targets = read_targets(self.words, lang or "hr", self.encoding)
            config["words"] = sorted({target.lemma for target in targets})
        return config or None


@dataclass(kw_only=True)
class Learning(Lemmatizing):
    labels: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Labelled text. Repeatable.")
    ] = None
    dictionary: Annotated[
        Path | None,
        Option(metavar="FILE", help="Named senses: a table, DMLex, TEI Lex-0 or WN-LMF."),
    ] = None
    wordnet: Annotated[
        list[str] | None,
        Option(metavar="FILE|ID", help="A wordnet, whose synsets are the senses. Repeatable."),
    ] = None
    dictionary_encoding: Annotated[str, Option(metavar="NAME")] = "utf-8"
    background: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Text that only teaches word vectors. Repeatable."),
    ] = None
    vectors: Annotated[
        str | None,
        Option(metavar="NAME", help="More word vectors: a .vec file, or a spaCy pipeline."),
    ] = None
    new_senses: Annotated[
        bool, Option("--new-senses", help="Let free senses grow beside the listed ones.")
    ] = False
    granularity: Annotated[
        float | None, Option(metavar="X", help="Above 1 finds more senses, below 1 fewer.")
    ] = None
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="A Hugging Face model, as one more view.")
    ] = None
    teacher: Annotated[
        str | None, Option(metavar="NAME", help="A Hugging Face model that only training uses.")
    ] = None
    seed: Annotated[int | None, Option(metavar="N", help="Default: 0.")] = None
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            callback=check_assignments,
            help="Any setting. Repeatable.",
        ),
    ] = None
    work_dir: WorkDir = None
    component: Component = None

    def sources(self) -> Sources:
        from ..training.sources import Sources

        texts = self.files or None, self.labels or None, self.background or None
        sources = Sources(
            *texts, self.dictionary, self.encoding, self.dictionary_encoding, self.columns
        )
        sources.wordnet = self.wordnet or None
        sources.check()
        if not (self.lang or self.pipeline or self.config or getattr(self, "previous", None)):
            self.lang = sources.lang
        return sources

    def values(self, sources: Sources, *, retrain: bool = False) -> dict[str, Any]:
        """Return the settings that the options give. Without a config, sources pick the method."""
        from ..pipeline.learning import with_method

        names = "words", "seed", "encoder", "teacher", "vectors", "granularity"
        flags = {name: getattr(self, name) for name in names}
        flags["new_senses"] = self.new_senses or None
        values = {name: value for name, value in flags.items() if value is not None}
        values |= {name: typed(value) for name, value in assignments(self.settings).items()}
        return values if self.config else with_method(values, sources, retrain=retrain)

    def resources(self, checkpoints: Path | None = None) -> Resources:
        from ..training.sources import Resources

        return Resources(self.processes, self.scheduler, self.work_dir, not self.quiet, checkpoints)
