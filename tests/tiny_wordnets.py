"""Two small wordnets and labels for them, model-written. Only the English one has glosses."""

from xml.sax.saxutils import escape, quoteattr

# name: part of speech, English words (with counts), Croatian words, definition, example, hypernym
SYNSETS = {
    "city": ("n", "city=40 town=9", "grad", "a large place where many people live and work",
             "The mayor showed the tourists the centre of the city.", ""),
    "townsfolk": ("n", "town=1", "grad", "the people who live in a town", "", ""),
    "hail": ("n", "hail=1", "tuča", "balls of ice that fall from the sky in a storm",
             "The hail ruined the crops and the vineyards.", ""),
    "storm": ("n", "storm=5", "oluja nevrijeme", "violent weather with wind and rain", "", ""),
    "germ": ("n", "virus=3", "virus", "a tiny germ that infects people and makes them ill",
             "The flu virus spreads in winter.", ""),
    "malware": ("n", "virus", "virus", "a harmful program that copies itself between computers",
                "A virus deleted my files.", ""),
    "tumour": ("n", "cancer=4", "rak", "a disease in which a tumour grows in the body", "", ""),
    "crab": ("n", "crab=1", "rak", "a sea animal with a shell and claws", "", "animal"),
    "sign": ("n", "Cancer", "Rak", "a sign of the zodiac", "", ""),
    "animal": ("n", "animal=9", "životinja", "a living thing that moves", "", ""),
    "capital": ("n", "capital=2", "glavni_grad", "the seat of a country's government", "", "city"),
    "selenium": ("n", "Se", "Se", "a chemical element", "", ""),
    "inch": ("n", "in inch=1", "inč", "a unit of length", "", ""),
    "wash": ("v", "wash=2", "prati", "clean with water", "", ""),
    "bathe": ("v", "bathe", "prati_se", "clean one's own body", "", ""),
    "bank": ("n", "bank=20", "banka", "a firm that keeps and lends money",
             "The bank gave us a loan.", ""),
    "shore": ("n", "bank=5", "obala", "the land beside a river", "We fished from the bank.", ""),
    "tilt": ("v", "bank", "", "tilt an aircraft to one side", "The pilot banked the plane.", ""),
    "sit": ("v", "sit=90", "", "rest on a seat", "", ""),
    "quit": ("v", "give_up=5", "", "stop trying", "", ""),
    "surrender": ("n", "giving_up", "", "the act of yielding", "", ""),
    "depart": ("v", "leave=40", "", "go away from a place", "She left the house at noon.", ""),
    "leftward": ("a", "left=30", "", "opposite to right", "Raise your left hand.", ""),
    "leaf": ("n", "leaf=20", "", "a green part of a tree", "The leaves of the oak.", ""),
    "omit": ("v", "leave_out=3", "", "fail to include", "", ""),
    "open": ("a", "on_the_table", "", "able to be negotiated", "", ""),
    "usual": ("n", "zork=10000", "", "what makes the counts those of a large corpus", "", ""),
    "lodge": ("v", "live_in=1", "", "sleep where one works", "", ""),
    "dwell": ("v", "live=90", "", "have one's home", "", ""),
    "handle": ("v", "deal_with=9", "", "take care of", "", ""),
    "attend": ("v", "go_to=31", "", "be present at", "", ""),
    "least": ("r", "at_least=99", "", "if nothing else", "", ""),
    "happen": ("v", "take_place=5", "", "come about", "", ""),
    "saturday": ("n", "Sat", "", "the day after Friday", "", ""),
    "famous": ("a", "well-known", "poznat", "known to many people", "", ""),
    "first": ("n", "blick=9", "", "the first thing", "", ""),
    "second": ("n", "blick", "", "the second thing", "", ""),
    "this": ("n", "object", "predmet", "a thing", "", ""),
    "that": ("n", "object", "predmet", "some thing", "", "animal"),
}  # fmt: skip
IRREGULAR = {"leave": ["left"], "leaf": ["leaves"]}
ILI = {name: f"i{number}" for number, name in enumerate(SYNSETS, 1)}
KITCHEN = [f"She baked the {{}} with {x} in the oven." for x in ("butter", "flour", "sugar")]
GARAGE = [f"He fixed the {{}} of the {x} with a wrench." for x in ("engine", "truck", "car")]


def key(word, name):
    return f"{word}%1:{list(SYNSETS).index(name):02}:00::"


def wordnet(lang, without=()):
    """The XML of one wordnet. Its synsets' ids are "en-city", "hr-city" and so on."""
    entries, synsets, is_english = {}, [], lang == "en"
    for name, (pos, english, croatian, definition, example, hypernym) in SYNSETS.items():
        if name in without or not (words := (english if is_english else croatian).split()):
            continue
        for word, _, count in (item.partition("=") for item in words):
            more = f" dc:identifier={quoteattr(key(word.lower(), name))}" * is_english
            sense = f'<Sense id="{lang}-{word}-{name}" synset="{lang}-{name}"{more}>'
            sense += f"<Count>{count}</Count>" * bool(count) + "</Sense>"
            entries.setdefault((word, pos), []).append(sense)
        inside = f"<Definition>{escape(definition)}</Definition>"
        inside += f'<SynsetRelation relType="hypernym" target="en-{hypernym}"/>' * bool(hypernym)
        inside += f"<Example>{example}</Example>" * bool(example)
        start = f'<Synset id="{lang}-{name}" ili="{ILI[name]}" partOfSpeech="{pos}">'
        synsets.append(f"{start}{inside * is_english}</Synset>")
    lexical = [
        f'<LexicalEntry id="{lang}-{word}-{pos}">'
        f'<Lemma writtenForm="{word.replace("_", " ")}" partOfSpeech="{pos}"/>'
        + "".join(f'<Form writtenForm="{form}"/>' for form in IRREGULAR.get(word, ()))
        + f"{''.join(senses)}</LexicalEntry>"
        for (word, pos), senses in entries.items()
    ]
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">',
            '<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">',
            f'<Lexicon id="tiny-{lang}" label="t" language="{lang}" email="t@example.org" '
            'license="CC0" version="1">',
            *lexical,
            *synsets,
            "</Lexicon></LexicalResource>",
        ]
    )


def english_uses(first, second):
    pairs = [(x, first) for x in KITCHEN] + [(x, second) for x in GARAGE]
    return [(text.format("object"), key("object", name)) for text, name in pairs]


def write_semcor(path, uses):
    def word(token, label):
        lemma, _, lexsn = label.partition("%")
        return f'<wf lemma="{lemma}" lexsn="{lexsn}">' if token == lemma else "<wf>"

    sentences = (
        "<s>"
        + "".join(f"{word(x, label)}{x}</wf>" for x in text[:-1].split())
        + "<punc>.</punc></s>"
        for text, label in uses
    )
    path.write_text(f"<contextfile><context><p>{''.join(sentences)}</p></context></contextfile>")
    return path


def write_raganato(path, uses):
    def word(number, token):
        return (
            f'<instance id="t{number}">object</instance>'
            if token == "object"
            else f"<wf>{token}</wf>"
        )

    sentences = (
        "<sentence>" + "".join(word(n, x) for x in [*text[:-1].split(), "."]) + "</sentence>"
        for n, (text, _) in enumerate(uses)
    )
    path.write_text(f"<corpus><text>{''.join(sentences)}</text></corpus>")
    keys = "".join(f"t{number} {label}\n" for number, (_, label) in enumerate(uses))
    path.with_name("x.gold.key.txt").write_text(keys)
    return path
