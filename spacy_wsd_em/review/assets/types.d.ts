// What `review/describing.py` sends, and what the page makes of it.

interface Model {
  live: boolean; // whether a server stands behind the page
  origin: string; // lineage/position/digest
  lang: string | null;
  revisions: Record<string, string>;
  words: WordEntry[];
  scores?: Scores | null;
}

interface WordEntry { lemma: string; senses: number; decided: number }

interface Measures { accuracy: number; macro_f1: number; ari: number }
interface Scores extends Measures {
  labels: number;
  trained_on: number;
  named?: boolean;
  baseline: Measures;
  confusion: { gold: string[]; predicted: (string | null)[]; counts: number[][] };
}

interface Hint { words: string; gloss: string; ili: string }

interface Sense {
  id: string;
  name: string;
  gloss: string;
  hints: Hint[]; // the nearest first; they count until it has a gloss
  missing?: boolean; // from the dictionary or the wordnet
  words: string[];
  collocations: string[];
  share: number; // in training
  count: number; // among all of the word's stored lines
  look: number; // picks its colour and shape
  splitting?: boolean; // a split of it waits for a refit
}

interface Source { name: string; meta: Record<string, unknown> }

interface Line {
  id: string;
  left: string;
  word: string;
  right: string;
  source: Source;
  x: number;
  y: number;
  sentence: number; // in its document, from 1
}

/** A line's id, and where a word or a phrase starts and ends in it, in code points. */
type Quote = [string, number, number];
/** A pattern, a usual form, a count and a logDice. */
type Collocation = [string, string, number, number];
interface Phrase { text: string; count: number; examples: Quote[] }

/** A word's dictionary entry. Its senses go by their ids. */
interface Article {
  senses: Record<string, { examples: Quote[]; collocations: Collocation[] }>;
  phrases: Phrase[];
}

/** What is so of a line. The sense "" means that it is rejected. */
interface Tag { sense: string; prob: number; decided: boolean; reason: string; starred: boolean }

interface Standing { answers: number; recent: boolean[]; accuracy: number | null; settled: boolean }

/** A word as the workbench has it. */
interface Snapshot {
  lemma: string;
  occurrences: number;
  senses: Sense[];
  columns: number;
  rejected: number;
  merged: [string, string][];
  lines: Line[];
  tags: number[];
  probs: number[];
  decided: [number, string][];
  labels: number;
  stars: number[];
  questions: number[];
  standing: Standing;
  history: Entry[];
  entry?: Article; // a server sends it only when it is wanted
  scores?: Scores | null;
  sample?: string;
  revision?: string;
}

/** A snapshot as it is sent. It lacks the lines if the page has them. */
interface Packed extends Omit<Snapshot, "lines"> {
  documents?: Source[];
  lines?: [string, string, string, string, number, number, number, number][];
}

type Action =
  | "label" | "reject" | "clear" | "star" | "unstar"
  | "add" | "rename" | "merge" | "split" | "define" | "phrase";

interface Deed {
  action: Action;
  sense?: string;
  value?: string;
  lines?: (Line & { sense?: string })[];
  asked?: boolean;
  examples?: Line[]; // of a phrase, by which a review file makes it a target
}

/** As `corpus/steps.py` has it. One with no action undoes or redoes an earlier one. */
interface Step extends Partial<Deed> {
  key: string;
  word: string;
  turn: number;
  origin: string;
  at: number; // milliseconds; it also orders the steps
}

interface Part { action: Action; sense: string; value: string; count: number }

/** A step in a word's history. */
interface Entry {
  key: string | null;
  turn: number;
  made: number;
  turned: number;
  time: string | null;
  parts: Part[];
  line: string | null; // how the id of one of its lines begins
  step?: Step; // if this browser made it
  unsaved?: boolean; // the workbench lacks it, or its last turn
  stored?: boolean; // it counts in the snapshot
  failed?: boolean; // it does not fit the senses as they now are
}

/** A word with this browser's steps taken. */
interface View {
  snapshot: Snapshot;
  senses: Sense[];
  merged: Map<string, string>;
  tags: Map<string, Tag>; // by line
  rejected: number;
  labels: number;
  history: Entry[];
}

/** One of the ways to work, which takes the middle of the page. */
interface Mode {
  draw(): void;
  enter?(): void;
  /** The lines that a key acts on. */
  lines(): Line[];
  /** Go on, after a key has decided those. */
  advance(): void;
  show(line: Line): void;
  /** Returns whether it has used the key. */
  press(event: KeyboardEvent): boolean;
}
