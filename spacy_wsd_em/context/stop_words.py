"""Stop lists."""

import re

from spacy.util import get_lang_class

from ..morphology.lists import SHTOKAVIAN
from ..text import normalise, to_cyrillic

# Lemmas and forms that spaCy's Croatian list lacks, and function words that lemmatizers misread.
_CROATIAN = """
a ah aha ako ali baš bar barem bez bi bih bijah bijaše bijahu bio bismo biste biti bje bješe
budući čak čega čemu čiji čim ću ćeš će ćemo ćete da dakako dakle dapače diljem do doduše doista
dok dokle donekle dosad dosta dotle duž e eh eno eto evo ga gdje gdjekad god gotovo htjeti i iako
ih ikad ikada ikakav ikoji ili im imati inače ipak ispod ispred itd. išta itko iz iza između iznad
izvan ja jako jamačno je jedan jedva jer jesam jest joj još ju k ka kad kada kadšto kakav kako
kamo kano kao kod koga koji kome komu kojekakav koliko kolik ko kroz kuda li ma makar me među
međutim meni mi mnom mnogo moći moj morati možda mu na nad nadalje naime nakon nam nama napokon
naprotiv naravno nas naš ne negdje nego nekad nekada nekakav nekako neka neki nekoliko nemati
nešto netko neću ni nigdje nijedan nikad nikada nikakav nikako nipošto ništa niti nitko niz no
npr. nj njega njegov njemu njen njezin njih njihov njim njima njoj njom nju o od odakle odmah
odnosno oh oko on ona onaj onakav onako onamo onda ondje one oni ono opet osim otkad ova ovaj
ovakav ovako ovamo ovdje pa pak po pod ponekad poput pored poslije posve pošto potom povodom pred
preko prema pri prije prilikom protiv putem radi s sa sad sada sam samo sasvim sav se sebe sebi si
skoro smo sobom ste stoga su sve svagda svakako svaki svatko svi svoj svuda šta što štoviše ta tad
tada taj tak takav tako također tamo te tebe tek ti tijekom tj. tko to tobom toliki toliko trebati
tu tvoj tzv. u uglavnom umjesto unatoč unutar uopće uostalom upravo uslijed usprkos uvijek uz
valjda vam van vas vaš već veoma vi više vrlo za zaista zapravo zar zašto zatim zato zbog
"""
# These say something of a context, so they are no stop words. But nobody asks for their senses.
QUANTIFIERS = """
dva tri četiri pet šest sedam osam devet deset oba prvi drugi treći četvrti peti mnogi ostali isti
pojedini razni poneki
""".split()
_SERBIAN = "beše biće iko neko niko svako sem takođe tokom uopšte uprkos".split()
_JAT = re.compile("(?<=[^aeioun])i?je")  # gdje is gde in Serbian


def language_stop_words(lang: str, spacy_words: set[str]) -> list[str]:
    """Return the language's stop words, normalised."""
    if lang not in SHTOKAVIAN:
        return sorted(set(map(normalise, spacy_words)))
    # spaCy's Serbian list has nouns such as broj, put and stvar, and no Latin.
    listed = get_lang_class("hr").Defaults.stop_words if lang == "sr" else spacy_words
    words = {*map(normalise, listed), *_CROATIAN.split()}
    if lang == "hr":
        words.add("sto")  # a hundred, or što; it is a table only in Serbian and Bosnian
    else:
        words |= {*_SERBIAN, *(_JAT.sub("e", word) for word in words)}
        words |= set(map(to_cyrillic, words))
    return sorted(words)
