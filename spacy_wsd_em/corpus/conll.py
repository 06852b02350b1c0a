"""CoNLL-U, with `Sense=` in the MISC column."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import conllu
from conllu.exceptions import ParseException
from spacy.parts_of_speech import IDS

from ..errors import WsdError
from ..text import normalise, sense_name
from .files import File, read_lines
from .records import DOCUMENT_CHARACTERS, NOT_A_UPOS, ReadOptions, Record, Row

# The comments that UD and our own output give a sentence, by their first word
_OF_A_SENTENCE = re.compile(
    r"(sent_id|text|text_\w+|translit|parallel_id|newpar|newdoc|global\.\w+|model)( id)?"
)
_OF_A_DOCUMENT = re.compile(r"meta::|newdoc ")
_AS_WRITTEN = dict.fromkeys(["feats", "head", "deps", "misc"], lambda line, i: line[i])


def read_conllu(file: File, options: ReadOptions) -> Iterator[Record]:
    """Yield the documents. `# newdoc` starts one, and so does a change in its metadata."""
    record, name = Record("", {}), ""
    is_marked = False  # whether the file marks its documents with `# newdoc`
    for number, block, sentence in _sentences(file.path, options):
        comments = sentence.metadata
        if opens := "newdoc" in comments or "newdoc id" in comments:
            is_marked, name = True, comments.get("newdoc id") or f"{file.name}:{number}"
        given = {k: v for k, v in comments.items() if v and not _OF_A_SENTENCE.fullmatch(k)}
        meta: dict[str, Any] = {"file": file.name}
        if is_marked and not opens:
            meta = _carried_on(record.meta, given, options)
        else:
            meta |= {_OF_A_DOCUMENT.sub("", key): value for key, value in given.items()}
        if opens or meta != record.meta or record.size > DOCUMENT_CHARACTERS:
            yield from [record] * bool(record.rows)
            record = Record(name or f"{file.name}:{number}", meta)
        record.rows += _rows(sentence, f"{file.name}:{number}", file, options)
        record.conllu.append(block)
    yield from [record] * bool(record.rows)


def _carried_on(
    meta: dict[str, Any], comments: dict[str, str], options: ReadOptions
) -> dict[str, Any]:
    """Return the metadata after a later sentence's comments.

    A plain comment that changes belongs to its sentence, so it is taken out of `meta` as well.
    """
    changed = {}
    for key, value in comments.items():
        if _OF_A_DOCUMENT.match(key) or key == options.group_by:
            changed[_OF_A_DOCUMENT.sub("", key)] = value
        elif meta.get(key, value) != value:
            del meta[key]
    return meta | changed


def parse_sentence(block: str) -> conllu.TokenList:
    return conllu.parse_token_and_metadata(block, None, _AS_WRITTEN)


def _sentences(path: Path, options: ReadOptions) -> Iterator[tuple[int, str, conllu.TokenList]]:
    held: list[str] = []
    for number, line in enumerate(chain(read_lines(path, options.encoding), [""]), 1):
        line = line.strip()
        if line.startswith("#"):
            held.append(line)
        elif line:
            if (columns := line.count("\t") + 1) != 10:
                raise WsdError(
                    f"{path}:{number}: CoNLL-U has 10 tab-separated columns, not {columns}."
                )
            held.append(line)
        elif held and not held[-1].startswith("#"):
            first, block = number - len(held), "\n".join(held)
            try:
                yield first, block, parse_sentence(block)
            except ParseException as error:
                raise WsdError(f"{path}:{first}: {error}") from None
            held = []


def _rows(
    sentence: conllu.TokenList, place: str, file: File, options: ReadOptions
) -> Iterator[Row]:
    opens_paragraph = "newpar" in sentence.metadata or "newpar id" in sentence.metadata
    opens_sentence = True
    glued_after = None
    for token in sentence:
        misc = dict(part.partition("=")[::2] for part in token["misc"].split("|"))
        sense = sense_name(unquote(misc["Sense"])) if "Sense" in misc else ""
        if sense == "_":
            sense = ""
        elif sense and not options.labels:
            options.unread_labels[file.name] += 1
            sense = ""
        if not isinstance(token["id"], int):
            if misc.get("SpaceAfter") == "No" and token["id"] and token["id"][1] == "-":
                glued_after = token["id"][2]
            if sense:
                options.notes.add("labels left out: on a multiword range or an empty node", place)
            continue
        lemma, pos, tag, morph = (
            "" if token[key] in ("_", None) else token[key]
            for key in ("lemma", "upos", "xpos", "feats")
        )
        space = misc.get("SpaceAfter") != "No" and token["id"] != glued_after
        opens_paragraph |= misc.get("NewPar") == "Yes"
        morph = morph if all(part.count("=") == 1 for part in morph.split("|")) else ""
        if pos not in IDS:
            options.notes.add(NOT_A_UPOS, pos)
            pos = ""
        target = normalise(unquote(misc.get("SenseLemma", ""))) if sense else ""
        opens = opens_sentence, opens_paragraph
        yield Row(token["form"] or "_", lemma, pos, tag, morph, space, *opens, sense, target)
        opens_sentence = opens_paragraph = False
