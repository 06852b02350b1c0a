"""Whether a Croatian, Serbian or Bosnian noun can be a verb's subject, by their endings."""

import re
from functools import lru_cache

_OBLIQUE = re.compile(r"(?:u|[oe]m|[ai]ma)$")
# An infinitive, a gerund, or a first or second person
_NO_SUBJECT = re.compile(r"(?:[aeiu]ti|ći|t|vši|mo?|š|[aeij]te)$")
_PARTICIPLE = re.compile(r"(?:[aeiu]o|l[aeio])$")
# The participles of a nominative with each last letter. After a consonant, it is masculine.
_AGREEING = {"a": ("la",), "e": ("le", "lo"), "i": ("li", "le"), "o": ("lo", "ao", "io", "la")}


@lru_cache(100_000)
def may_agree(noun: str, verb: str) -> bool:
    if _OBLIQUE.search(noun) or _NO_SUBJECT.search(verb):
        return False
    if not _PARTICIPLE.search(verb):
        return True
    return verb.endswith(_AGREEING.get(noun[-1:], ("ao", "eo", "io", "uo")))
