"""A target is the word, and not a name or another word with its form. The text is model-written."""

import random

import pytest
import spacy
from spacy.tokens import Doc

from helpers import CORPUS, labelled, model_of, senses, write_jsonl
from spacy_wsd_em import WsdError, train

TEXT = """
Vlada je donijela novi zakon. Jučer je Vlada Republike Hrvatske odbila prijedlog vlade u sjeni.
Oporba traži od vlade da objasni odluku. Seljak je orao plodnu zemlju. Naša zemlja izvozi vino.
Mjesec kruži oko Zemlje. Sud je donio presudu. Čekali smo u redu. Svatko ima pravo na odmor.
S druge strane ceste stoji kuća. Kupio je vinograd i povukao među uz potok. Međa je zarasla.
Zeleni se oštar rub šume. Ptica je sletjela na oštru granu. Nit je pukla, a niti su se zamrsile.
"""
WORDS = "vlada zemlja sud red pravo/NOUN strana međa oštar nit".split()
PLANET = "Sonda je snimila površinu Zemlje iz orbite."


def found(nlp, text):
    return [token.text for token in nlp(text) if token._.sense]


@pytest.fixture(scope="module")
def nlp():
    return train([TEXT, CORPUS], words=[f"{word}:1" for word in WORDS])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Vlado je došao kući.", []),
        ("Tada je Vlada pala, a vladu su svi zaboravili.", ["Vlada", "vladu"]),
        ("Zemlja je suha, a Mjesec je satelit Zemlje.", ["Zemlja"]),
        ("Popio je Red Bull i stao u red.", ["red"]),
        ("Red Hat Linux je popularan.", []),
        ("On je pravi prijatelj i ima pravo glasa.", ["pravo"]),
        ("Ona sudi utakmicu, a sudovi čekaju.", ["sudovi"]),
        ("Među njima nema niti jednoga.", []),
        ("Volio bih da Vlada shvati problem.", ["Vlada"]),
        ("Nova Uprava Traži Mir U Zemlji", ["Zemlji"]),
        ("Oštre škare su na stolu.", ["Oštre"]),
    ],
)
def test_only_the_word_is_found(nlp, text, words):
    assert found(nlp, text) == words


def test_neighbours_tell_a_verb_from_a_noun():
    rng = random.Random(0)
    verbs, places = "čeka spava pjeva počinje nestaje".split(), "kući sobi školi ulici".split()
    nouns = "država tvrtka žena škola stranka općina".split()
    actions = "donijela odbila objavila kupila platila".split()
    things = "zakon ugovor prijedlog dokument susjed učenik".split()
    lines = [
        line
        for _ in range(400)
        for line in (
            f"U {rng.choice(places)} {rng.choice(verbs)} {rng.choice(things)}.",
            f"Nova {rng.choice(nouns)} je {rng.choice(actions)} {rng.choice(things)}.",
        )
    ]
    nlp = train([*lines, TEXT], words="vlada:1")
    assert found(nlp, "U zemlji vlada mir.") == []
    assert found(nlp, "Nova vlada je odbila ugovor.") == ["vlada"]
    reflexive = [
        f"U {x} se {verb} {y}."
        for x in places
        for verb in ["šali", "moli", "trudi", "čudi", "žuri"]
        for y in things
    ]
    nlp = train([*lines, *reflexive, "U sobi se boji učenik."], words="bojati se:1")
    assert found(nlp, "U kući se boji susjed.") == ["se", "boji"]
    assert found(nlp, "Nova boja se odbila.") == found(nlp, "Pjeva se u boji.") == []


def test_labels_or_a_dictionary_make_a_name_a_sense(tmp_path):
    nlp = train([TEXT, CORPUS], words="zemlja:1,vlada:1")
    assert found(nlp, PLANET) == []
    label = labelled("Mjesec je jedini satelit Zemlje.", "Zemlje", "planet")
    train(labels=write_jsonl(tmp_path / "l.jsonl", [label]), nlp=nlp, retrain=True)
    assert found(nlp, PLANET) == ["Zemlje"] and found(nlp, "Leti prema Zemlji.") == ["Zemlji"]

    rows = "word,sense,gloss\nzemlja,planet,planet u orbiti\nzemlja,tlo,tlo koje seljak ore\n"
    (tmp_path / "d.csv").write_text(rows + "vlada,v,izvršna vlast\n", "utf-8")
    nlp = train([TEXT], dictionary=tmp_path / "d.csv")
    assert senses(nlp(PLANET)) == ["planet"] and found(nlp, "Vlado je došao.") == []


def test_the_setting_names_keeps_them():
    assert found(train([TEXT], words="zemlja:1", names=True), PLANET) == ["Zemlje"]


def test_a_target_that_is_a_name_is_found():
    nlp = train(["Živi u Zagrebu. Iz Zagreba je. Voli Zagreb."], words="Zagreb:1")
    assert found(nlp, "Stigao je do Zagreba.") == ["Zagreba"]


def test_a_common_word_among_many_names():
    names = [f"Došao je {word} Luka." for word in ["mali", "stari", "naš", "vaš"] * 10]
    nlp = train([*names, *["Brod je u luci, a luka je mirna."] * 3], words="luka:1")
    assert found(nlp, "Luka je došao u luku, i rekao to Luki.") == ["luku"]


def test_a_label_teaches_a_form_that_was_left_out(tmp_path):
    label = labelled("Seljak je preorao među kraj puta.", "među", "granica", "međa")
    nlp = train([TEXT], labels=write_jsonl(tmp_path / "l.jsonl", [label]), hold_decisions=False)
    assert found(nlp, label["text"]) == ["među"]


def test_a_token_that_is_tagged_as_a_name_gets_no_sense():
    nlp = spacy.blank("hr")

    def doc(word, tag):
        words = ["vidi", word]
        return Doc(nlp.vocab, words, lemmas=words, pos=["VERB", tag])

    train([doc("kos", "NOUN"), doc("Kos", "PROPN"), doc("Ana", "PROPN")], nlp=nlp, words="kos,ana")
    tagged = nlp.pipe([doc("kos", "NOUN"), doc("Kos", "PROPN"), doc("Ana", "PROPN")])
    assert list(map(senses, tagged)) == [["kos#1"], [], ["ana#1"]]


def test_a_tag_is_honoured():
    text = "Njegov dug raste, a dugovi su teški. Dugog puta se boje. Ima dugih dana."
    assert found(train([text], words="dug/NOUN:1"), "Plaća dugove dugih noći.") == ["dugove"]
    assert found(train([text], words="dug/ADJ:1"), "Plaća dugove dugih noći.") == ["dugih"]


@pytest.mark.parametrize(
    "options",
    [
        {"words": "grad/VERB"},
        {"words": "grad/NOUN,grad/ADJ"},
        {"words": "virus/NOUN", "lang": "en"},
    ],
)
def test_a_tag_that_cannot_be_honoured_is_refused(options):
    with pytest.raises(WsdError, match=r"needs a tagger.*classla"):
        train(CORPUS, **options)


def test_frequent_words_are_content_words():
    nouns = "kuća škola cesta tvrtka".split()
    lines = [
        f"Ali {noun} u Zagrebu neće biti među prvima u Europi, niti je teško {verb} iz Europe."
        for noun in nouns
        for verb in "putovati dolaziti odlaziti".split()
    ]
    words = {word.lemma for word in model_of(train(lines, min_count=3)).words}
    assert words == {*nouns, "putovati", "dolaziti", "odlaziti"}


def test_an_english_function_word_is_no_form_of_a_noun():
    nlp = train(["A doe ran off. He does not hunt a doe."], words="doe:1", lang="en")
    assert found(nlp, "She does see the doe.") == ["doe"]
