"""The small words that shape a phrase, or that tie a sentence to the one before it."""

from typing import NamedTuple

from .lists import SHTOKAVIAN


class FunctionWords(NamedTuple):
    """Each field has forms, with spaces between them."""

    prepositions: str = ""
    coordinators: str = ""
    subordinators: str = ""  # they open a clause, even with no comma
    connectives: str = ""  # at the start of a sentence, they answer an earlier one
    anaphors: str = ""  # they point to something that was said before
    light_verbs: str = ""  # lemmas that are stop words, and yet begin phrases


_SHTOKAVIAN = FunctionWords(
    """bez do duž ispod ispred iz iza između iznad izvan k ka kod kroz među mimo na nad nakon niz o
    od oko osim po pod pored poput poslije posle pred preko prema pri prije pre protiv s sa tijekom
    tokom u umjesto umesto unutar uoči uz za zbog""",
    "a ali i ili nego pa te",
    "ako da dok gdje jer kad kada kako koja koje koji koju što",
    """a al ali da dakle dapače doduše eno i ili inače ipak istodobno jer kasnije ma međutim nadalje
    naime naprotiv nego no onda osim pa potom pritom stoga štoviše tad tada također takođe tako te
    usto uostalom zatim zato""",
    """on ona ono oni one njega njemu njim njime nje njoj nju njom njome njih njima ga mu joj ih im
    njegov njegova njegovo njegove njegovu njegovi njezin njezina njen njena njihov njihova
    njihove taj ta to tog toga tom tome tu tim time toj tih ovaj ova ovo ovi ove ovog ovoga ovom
    ovoj ovu ovim ovih takav takva takvo takvi takve tamo ondje onde ovdje ovde""",
    "imati nemati",
)
_ENGLISH = FunctionWords(
    """about above across after against along among around as at before behind below between beyond
    by down for from in into of off on onto out over through to toward towards under up upon with
    within without""",
    "and but or",
    "because if that when where which while who",
    """also although and besides but consequently furthermore hence however instead later meanwhile
    moreover nevertheless nor or otherwise so still then therefore thus yet""",
    "he she it they him her them his its their this that these those such here former latter",
    "call get give go keep make move put see show take",
)


def function_words(lang: str) -> FunctionWords:
    """Return the language's lists. Most languages have none, and rely on tags and stop words."""
    return _SHTOKAVIAN if lang in SHTOKAVIAN else _ENGLISH if lang == "en" else FunctionWords()
