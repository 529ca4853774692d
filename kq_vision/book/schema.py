"""The scorebook's tables. docs/storage.md prints and explains them."""

VERSION = 3
# Every table but `changes` has an `id`, by which the undo log finds a row.
TABLES = """
CREATE TABLE players (      -- Rows with the same name are one player, who was merged.
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, guest INTEGER NOT NULL DEFAULT 0);
CREATE TABLE games (        -- `zone` is in seconds from UTC. A `day` ends at five in the morning.
  id TEXT PRIMARY KEY, played TEXT NOT NULL, zone REAL, day TEXT NOT NULL, entered TEXT NOT NULL,
  rules TEXT NOT NULL, accepted INTEGER NOT NULL, on_page INTEGER NOT NULL);
CREATE TABLE sheets (       -- `label` is shown if there is no player. `total` is a known total.
  id TEXT PRIMARY KEY, game TEXT NOT NULL REFERENCES games DEFERRABLE INITIALLY DEFERRED,
  player INTEGER REFERENCES players, named_by TEXT NOT NULL, label TEXT, total INTEGER);
CREATE TABLE sightings (    -- `photo` is a SHA-256, and `place` numbers the sheets in that photo.
  id TEXT PRIMARY KEY, sheet TEXT NOT NULL REFERENCES sheets DEFERRABLE INITIALLY DEFERRED,
  photo TEXT NOT NULL, file TEXT NOT NULL, page INTEGER, place INTEGER NOT NULL,
  sheets_in_photo INTEGER NOT NULL, time TEXT, corners TEXT NOT NULL, digits TEXT NOT NULL,
  engine TEXT NOT NULL, model TEXT NOT NULL, reading BLOB NOT NULL);
CREATE TABLE pictures (     -- A small picture of each sighting's field and bars.
  id TEXT PRIMARY KEY REFERENCES sightings DEFERRABLE INITIALLY DEFERRED, jpeg BLOB NOT NULL);
CREATE TABLE answers (      -- Each lies at a point of a photo, which need not be kept.
  id INTEGER PRIMARY KEY AUTOINCREMENT, photo TEXT NOT NULL, x REAL NOT NULL, y REAL NOT NULL,
  kind TEXT NOT NULL, value NOT NULL, at REAL NOT NULL);
CREATE TABLE verdicts (     -- What scoring each game gave, as JSON.
  id TEXT PRIMARY KEY, best_line INTEGER NOT NULL, totals TEXT NOT NULL, doubts TEXT NOT NULL,
  matching TEXT NOT NULL, details TEXT NOT NULL);
CREATE TABLE lessons (      -- The id is a sighting's. `shapes` is what `model` sees in `picture`.
  id TEXT PRIMARY KEY, photo TEXT NOT NULL, player INTEGER NOT NULL REFERENCES players,
  at REAL NOT NULL, model TEXT NOT NULL, shapes BLOB NOT NULL, picture BLOB NOT NULL,
  labels TEXT NOT NULL      -- Rows of 36 digits: taught, read, confirmed, cross-checked.
);
CREATE TABLE uploads (      -- Tonight's files from the page, with the SHA-256s of their `photos`.
  id TEXT PRIMARY KEY, photos TEXT NOT NULL, sent TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE settings (     -- The page's token and game, the revision, and the back-up's stamp.
  id TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE steps (        -- The undo log has one step for each command or request.
  id INTEGER PRIMARY KEY AUTOINCREMENT, action TEXT NOT NULL, at REAL,
  turn INTEGER NOT NULL DEFAULT 0,    -- It is highest for the step last done, undone or redone.
  state TEXT NOT NULL DEFAULT 'done');
CREATE TABLE changes (      -- The rows that a step changed. `inverse` is the SQL that restores one.
  step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE, tbl TEXT NOT NULL, row NOT NULL,
  inverse TEXT, outdated INTEGER NOT NULL DEFAULT 0, fingerprint TEXT);
"""
INDEXES = """
CREATE INDEX games_by_time ON games (played);
CREATE INDEX games_by_day ON games (day);
CREATE INDEX games_by_entry ON games (entered);
CREATE INDEX sheets_by_game ON sheets (game);
CREATE INDEX sheets_by_player ON sheets (player);
CREATE INDEX sightings_by_sheet ON sightings (sheet, digits);
CREATE INDEX sightings_by_photo ON sightings (photo);
CREATE INDEX answers_by_photo ON answers (photo);
CREATE INDEX changes_by_step ON changes (step);
CREATE INDEX changes_by_row ON changes (tbl, row, step);
"""
STATEMENTS = (TABLES + INDEXES).split(";\n")

# The ids in the table `settings`.
TOKEN = "token"
CURRENT_GAME = "current game"
GAME_KEY = "game key"
REVISION = "revision"
BACKUP_STAMP = "back-up stamp"
OLD_STORE = "old store"  # It is followed by the SHA-256 of a file that a migration has taken in.
