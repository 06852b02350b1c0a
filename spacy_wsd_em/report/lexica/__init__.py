"""Write a model's entries as a dictionary: DMLex, TEI Lex-0 or WN-LMF."""

from pathlib import Path

from ...atomic import replacing
from ...errors import WsdError
from . import dmlex, lmf, tei
from .articles import Dictionary

_XML_WRITERS = {"dmlex": dmlex.as_xml, "tei-lex0": tei.as_xml, "wn-lmf": lmf.as_xml}
_OTHER_KINDS = (".csv", ".tsv", ".xlsx", ".jsonl", ".gz", ".xz", ".bz2", ".zip")


def check_suffix(path: Path, format: str) -> None:
    """Refuse a name that would mislead about what the file holds."""
    suffix, is_dmlex = path.suffix.lower(), format == "dmlex"
    if suffix in _OTHER_KINDS or (suffix == ".json" and not is_dmlex):
        raise WsdError(f"{path}: --format {format} writes {'.json or ' * is_dmlex}.xml.")


def write_dictionary(dictionary: Dictionary, format: str, path: Path) -> None:
    is_json = format == "dmlex" and path.suffix.lower() != ".xml"
    pieces = (dmlex.as_json if is_json else _XML_WRITERS[format])(dictionary)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(pieces)
