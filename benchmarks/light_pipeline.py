"""The light pipeline's tokens and sentences."""

from itertools import accumulate

import spacy

from common import arguments, percent, show
from datasets import located_tokens, ud_croatian
from spacy_wsd_em.pipeline.assembly import from_config


def f1(gold: set, found: set) -> str:
    return percent(2 * len(gold & found) / (len(gold) + len(found)))


def main() -> None:
    data = arguments(__doc__).data
    sentences = ud_croatian(data, "test")
    texts = [sentence.metadata["text"] for sentence in sentences]
    text, starts = " ".join(texts), accumulate((len(t) + 1 for t in texts), initial=0)
    gold_sentences = {(start, start + len(t)) for start, t in zip(starts, texts, strict=False)}

    light, plain = from_config(), spacy.blank("hr")
    light.remove_pipe("wsd_em")
    plain.add_pipe("sentencizer")
    docs = {"The light pipeline": light(text), 'spacy.blank("hr") + sentencizer': plain(text)}
    rows = [
        (
            name,
            f1(set(located_tokens(text, sentences)), {(t.idx, t.idx + len(t)) for t in doc}),
            f1(gold_sentences, {(s.start_char, s.end_char) for s in doc.sents}),
        )
        for name, doc in docs.items()
    ]
    show("UD Croatian SET, test, as one text", ("Pipeline", "Token F1", "Sentence F1"), rows)


if __name__ == "__main__":
    main()
