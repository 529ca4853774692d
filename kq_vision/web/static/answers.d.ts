// The shapes of what the laptop answers, for the type check and for readers. view.py makes them.

/** One of the 14 result bars. */
interface Bar {
  label: string; // such as "Row 1"
  cells: string[];
  points: number | null; // null while the sheet is incomplete
  combination: string;
  written?: number; // what the player wrote into the bar, if that is wrong
  // The scoring cells, each with the number of its combination, and a sum such as "6+1=7".
  // It is null while one of the line's digits is unknown.
  why: { marks: Record<string, number>; sum: string } | null;
}

/** What a sheet's digits could have scored. */
interface Analysis {
  best_found: number;
  digits: number[][];
  swap: { cells: [string, string]; gain: number } | null;
}

/** A sheet in a list of games. */
interface Result {
  player: string;
  total: number | null;
  won: boolean;
  unsure: boolean; // Uncertain cells could still move the total.
}

/** A photo of a player's sheet, or a known total. Cells go by their names, such as "C2". */
interface Sheet extends Result {
  id: string;
  name: string; // the name that a person gave it, or ""
  named_by: "person" | "handwriting" | "file";
  unnamed: boolean;
  offered: string[]; // players to tap, the likeliest first
  rank: number | null;
  range: [number, number] | null; // the lowest and the highest total that it may have
  digits: Record<string, number | null>; // empty where only the total is known
  bars: Record<string, Bar>;
  uncertain: string[];
  open_cells: string[]; // the cells to ask about, in the best order
  digit_check: string[]; // for a new player, one cell with each digit, to be confirmed
  least_sure: string[];
  unreadable: string[];
  twelves: string[]; // the cells that hold a joker's sign
  answered: string[];
  corners: number[][];
  place_in_doubt: boolean; // The field may lie elsewhere in the photo.
  has_photo: boolean;
  duplicate_of: string | null; // For a further photo of a sheet, the id of the entry that counts.
  dropped: boolean;
  notes: string[];
  moves: Answer[];
}

/** An answer to a doubt. It has a request to send, or names the part of a sheet's screen to open. */
interface Answer {
  label: string;
  request?: [method: string, path: string, body: object];
  opens?: string;
}

/** A reason why a game isn't decided. */
interface Doubt {
  code: string;
  sheet: string | null;
  other: string | null;
  message: string;
  choices: Answer[];
}

/** A game in a list. */
interface GameSummary {
  id: string;
  day: string;
  number: number; // among the games of its day
  decided: boolean;
  sheets: Result[];
}

interface Game extends GameSummary {
  sheets: Sheet[];
  winner: string; // a whole sentence
  accepted: boolean;
  notes: string[];
  doubts: Doubt[];
  questions: { sheet: string; cells: string[] }[]; // worth asking, although the winner is sure
  earlier: GameSummary[]; // the evening's other games
  standings: { player: string; games: number; wins: number; best: number }[];
  evening: { day: string; title: string; is_tonight: boolean; winner: string; note: string };
}

/** The game that is being played. */
interface CurrentGame extends Game {
  game: string; // a key that changes when the next game begins
  revision: string; // changes with every change to the scorebook
}

/** The answer to a change. */
interface Changed extends CurrentGame {
  undo?: string; // the step that takes the change back
  action?: string; // what that step did; missing if it changed nothing
  remarks?: string[];
  added?: any; // the ids of new sheets, or the id of a new game
  problems?: string[];
}

/** A change in the scorebook's history. */
interface HistoryStep {
  id: string;
  text: string;
  time: string;
  undone: boolean;
}

/** The house rules, with the keys of rules.toml. */
interface Rules {
  diagonals: string;
  pair_with_four: boolean;
  pair_with_straight: boolean;
  points: Record<string, number>;
}

/** Why a request failed. */
interface Failure {
  message: string;
  code?: string;
  status?: number;
  names?: string[]; // With the code "confirm": the players who would be new in the scorebook.
  mayPass?: boolean; // The same request may work later.
}

/** A button of a question or a menu. It has something to run, or the path of a file to save. */
interface Choice {
  label: string;
  run?: () => unknown;
  file?: string;
  erases?: boolean;
}

interface Question {
  message: string;
  choices: Choice[];
}
