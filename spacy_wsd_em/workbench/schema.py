"""What a workbench of version 5 holds. Changing it needs a new version, and a migration.

SQLite's integers are signed, so a 64-bit hash is stored as the signed number with the same bits.
"""

import numpy as np

VERSION = 5  # in `PRAGMA user_version`
FIRST_VERSION = 4  # the first that was released
APPLICATION_ID = int.from_bytes(b"WSDE", "big")

TABLES = """
-- What all words share, as JSON or as a .npy array: settings, lineage, stop list, word vectors
CREATE TABLE shared (name TEXT PRIMARY KEY, value NOT NULL);

-- One row for each change that was committed. A model names the one that it came from.
CREATE TABLE revisions (
    position INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- The log. Rows are only ever added, and hold no text of the corpus.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    action TEXT NOT NULL,  -- one of `corpus.steps.Step`, or undo or redo
    word TEXT NOT NULL,
    sense TEXT NOT NULL,   -- an id
    value TEXT NOT NULL,   -- as in `Step`; the id split off; or the key of the step undone
    context INTEGER,       -- the hashes of a line and of its form
    form INTEGER
);

-- Each word's senses, as a WordRecord in JSON, and the weights of its last fit
CREATE TABLE words (id INTEGER PRIMARY KEY, lemma TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
CREATE TABLE classifiers (
    word TEXT PRIMARY KEY,
    keys BLOB NOT NULL,
    weights BLOB NOT NULL,
    dense BLOB NOT NULL,
    bias BLOB NOT NULL
);

-- Each word's sample, as an array of OCCURRENCE
CREATE TABLE occurrences (word TEXT PRIMARY KEY, rows BLOB NOT NULL);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,  -- of its name and its whole text
    name TEXT NOT NULL,
    meta TEXT NOT NULL
);
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,  -- its document's id * 2^32 + its number there
    text TEXT NOT NULL,
    tokens BLOB NOT NULL     -- an array of TOKEN
);
CREATE TABLE types (
    id INTEGER PRIMARY KEY,  -- a hash of the next three
    form_key INTEGER NOT NULL,
    lemma_key INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    form TEXT NOT NULL,      -- these two are empty for numbers and punctuation
    lemma TEXT NOT NULL
);

-- The float16 vectors of views that are costly to build
CREATE TABLE cached_vectors (
    view TEXT NOT NULL,
    sentence INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (view, sentence, start, end)
);

-- The rows of one word between first_row and last_row, which are undone together
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    word TEXT NOT NULL,
    first_row INTEGER NOT NULL,
    last_row INTEGER,
    turn INTEGER NOT NULL DEFAULT 0,  -- as in `Step`
    turned_at INTEGER,                -- the row of its last undo or redo
    record_before TEXT NOT NULL,      -- as in `words`, with no telling words
    record_after TEXT,                -- NULL if only the undoing of the step is known
    other_rows BLOB,                  -- of a split: `occurrences` on its other side
    UNIQUE (word, first_row)
);
CREATE INDEX decisions_of_word ON decisions (word);
CREATE INDEX undone_steps ON steps (word) WHERE turn % 2;

-- The labels that answer questions, each with a `decisions.Guess`
CREATE TABLE answers (decision INTEGER PRIMARY KEY, guess TEXT, prob REAL NOT NULL);

-- The words whose senses are synsets, each with its `wordnet.ListedSense`s in JSON. Until such a
-- word has contexts, it has no row in `classifiers`.
CREATE TABLE listings (word TEXT PRIMARY KEY, senses TEXT NOT NULL);
CREATE TABLE concepts (
    key TEXT PRIMARY KEY,  -- its ILI, or else a synset's id
    name TEXT NOT NULL,
    gloss TEXT NOT NULL,
    ili TEXT NOT NULL,
    weights BLOB NOT NULL, -- float16, of the encoder's vector
    bias REAL NOT NULL
);
-- What labels have taught of a concept, as in `wordnet.Taught`
CREATE TABLE taught (key TEXT PRIMARY KEY, total BLOB NOT NULL, hashes BLOB NOT NULL);
"""

# The tables that version 4 lacks
NEW_TABLES = (
    # See `checksums.Checksums`.
    "CREATE TABLE checksums (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
    # A stored sentence that also occurs in another document, which is known by a hash of its id or
    # its file. `erase` reports these.
    "CREATE TABLE duplicates (sentence INTEGER NOT NULL, name_hash INTEGER NOT NULL, "
    "PRIMARY KEY (sentence, name_hash)) WITHOUT ROWID",
)

SENTENCE_BITS = 32
TOKEN = np.dtype([("type", "<i8"), ("pos", "u1"), ("opens", "u1")])

# Where an occurrence is from: running text, or a dictionary's example or gloss
TEXT, EXAMPLE, GLOSS = range(3)
OCCURRENCE = np.dtype(
    [
        ("rank", "<u8"),  # a hash of its sentence; a sample keeps the lowest
        ("context", "<u8"),  # the hash by which a label names it
        ("source", "u1"),
        ("anchor", "<i2"),  # its column when it was first grouped, or by the dictionary; or -1
        ("sentence", "<i8"),
        ("start", "<i4"),  # in the sentence's tokens
        ("end", "<i4"),
        ("before", "<i4"),  # the sentences that its window reaches
        ("after", "<i4"),
        ("line", "<i4", 4),  # in the sentence's text; see `context.lines.line_offsets`
        ("split_off", "?"),  # it has a label, but a later split put its like in another sense
    ]
)
