"""`wsd-em explain`"""

from dataclasses import asdict, dataclass
from typing import Annotated

from typer import Argument, Option

from ..errors import WsdError
from ..text import normalise
from .options import Json, OnModel, print_json


@dataclass(kw_only=True)
class Explain(OnModel):
    """Show what speaks for and against each sense."""

    text: Annotated[str, Argument(metavar="TEXT")]
    word: Annotated[str | None, Option(metavar="LEMMA", help="Only this lemma or form.")] = None
    json: Json = False

    def run(self) -> None:
        from ..pipeline.explanation import explain

        nlp, tagger = self.load()
        doc = nlp(self.text)
        found = [
            explain(nlp, doc[i], tagger.name) for i in tagger.predict([doc]).places[1].tolist()
        ]
        if self.word:
            found = [e for e in found if normalise(self.word) in (normalise(e.word), e.lemma)]
        if not found:
            has_rejects = tagger.senses.layout.has_rejects
            rejected = ", or only in a line like those that were rejected" * has_rejects
            raise WsdError(
                f"The text holds no {self.word or 'word'} of the model's{rejected}. "
                "See `wsd-em senses`."
            )
        if self.json:
            print_json(list(map(asdict, found)))
        else:
            print(*found, sep="\n\n")
