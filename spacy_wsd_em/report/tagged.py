"""The output formats of `wsd-em tag`."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

import conllu
from spacy.tokens import Doc, Span

from ..corpus.conll import parse_sentence
from ..text import one_line
from .hits import Hit
from .terminal import keyword_in_context

# A lone % stays, so that WordNet keys such as bank%1:14:00:: read as they always do.
_RESERVED = re.compile(r"[|\s]|%(?=[0-9A-Fa-f]{2})")
_OUR_MISC = ("Sense=", "SenseProb=", "SenseLemma=")


def as_text(doc: Doc, text: str, hits: Sequence[Hit], model: str) -> Iterator[str]:
    if hits:
        meta = "".join(f"  {key}={value}" for key, value in doc.user_data["meta"].items())
        yield one_line(f"# {doc.user_data['id']}{meta}  model={model}") + "\n"
    for hit in hits:
        start, size = doc[hit.tokens[0]].idx, hit.line.end - hit.line.start
        name = one_line(hit.sense.name) if hit.sense else "?"
        place = f"{start}-{start + size}"
        line = keyword_in_context(*hit.line)
        prob = "only" if hit.is_only_candidate else f"{hit.prob:.2f}"
        gloss = f"  = {one_line(hit.sense.gloss)}" if hit.sense and hit.sense.gloss else ""
        yield f"{place:>11}  {hit.lemma:<12} {name:<14} {prob}  {line}{gloss}\n"


def as_jsonl(doc: Doc, text: str, hits: Sequence[Hit], model: str) -> Iterator[str]:
    spans = [
        {
            "start": (start := doc[hit.tokens[0]].idx),
            "end": start + hit.line.end - hit.line.start,
            "text": hit.line.text[hit.line.start : hit.line.end],
            "lemma": hit.lemma,
            "sense": hit.sense and hit.sense.name,
            "sense_id": hit.sense and hit.sense.id,
            "prob": hit.prob,
            "evidence": hit.evidence,
        }
        | ({"only_candidate": True} if hit.is_only_candidate else {})
        | {name: x for name in ("gloss", "ili") if (x := getattr(hit.sense, name, ""))}
        for hit in hits
    ]
    data = doc.user_data
    record = {
        "id": data["id"],
        "meta": data["meta"],
        "model": model,
        "text": text,
        "spans": spans,
    }
    yield json.dumps(record, ensure_ascii=False, default=str) + "\n"


def as_conllu(doc: Doc, text: str, hits: Sequence[Hit], model: str) -> Iterator[str]:
    """Yield CoNLL-U sentences. A CoNLL-U input keeps its trees and comments."""
    by_token = {token: hit for hit in hits for token in hit.tokens}
    if "conllu" in doc.user_data:
        sentences = list(map(parse_sentence, doc.user_data["conllu"]))
        indices = iter(range(len(doc)))
    else:
        sentences = list(_sentences(doc))
        indices = (token.i for token in doc if not token.text.isspace())
    for number, sentence in enumerate(sentences):
        for word in sentence:
            hit = by_token.get(next(indices)) if isinstance(word["id"], int) else None
            # An earlier model's senses go. A person's label stays, unless the word gets a new one.
            replaced = _OUR_MISC if hit or "SenseProb=" in word["misc"] else ()
            misc = [p for p in word["misc"].split("|") if p != "_" and not p.startswith(replaced)]
            if hit:
                misc += [f"Sense={_escape(hit.sense.name)}"] if hit.sense else []
                misc += [f"SenseLemma={_escape(hit.lemma)}"] if hit.lemma != word["lemma"] else []
                misc.append(f"SenseProb={hit.prob}")
            word["misc"] = "|".join(misc) or "_"
        if not number:
            sentence.metadata["model"] = model
        yield sentence.serialize()


def _sentences(doc: Doc) -> Iterator[conllu.TokenList]:
    paragraphs = {span.start for span in doc.spans.get("paragraphs", ())}
    name = one_line(str(doc.user_data["id"]))
    comments: dict[str, Any] = {"newdoc id": name}
    comments |= {f"meta::{one_line(k)}": one_line(str(v)) for k, v in doc.user_data["meta"].items()}
    spans: Any = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
    for number, span in enumerate(spans, 1):
        if words := _words(span):
            if span.start in paragraphs:
                comments["newpar"] = None
            comments |= {
                "sent_id": f"{name}-{number}".replace(" ", "_"),
                "text": " ".join(span.text.split()),
            }
            yield conllu.TokenList(words, conllu.Metadata(comments))
            comments = {}


def _words(sentence: Span) -> list[conllu.Token]:
    words = []
    for number, token in enumerate((token for token in sentence if not token.text.isspace()), 1):
        end = token.idx + len(token)
        glued = (
            not token.whitespace_
            and token.i + 1 < len(token.doc)
            and not token.nbor().text.isspace()
        )
        misc = "SpaceAfter=No|" * glued + f"TokenRange={token.idx}:{end}"
        cells = (
            number,
            token.text,
            token.lemma_,
            token.pos_,
            token.tag_,
            str(token.morph),
            "",
            "",
            "",
            misc,
        )
        fields = conllu.parser.DEFAULT_FIELDS
        words.append(conllu.Token((f, cell or "_") for f, cell in zip(fields, cells, strict=True)))
    return words


def _escape(value: str) -> str:
    return _RESERVED.sub(lambda match: quote(match[0]), value)


WRITERS: dict[str, Callable[[Doc, str, Sequence[Hit], str], Iterator[str]]] = {
    "text": as_text,
    "jsonl": as_jsonl,
    "conllu": as_conllu,
}
