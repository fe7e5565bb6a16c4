-- files and files_fts are a documented interface. The other tables are private.

CREATE TABLE files (
  id     INTEGER PRIMARY KEY,
  type   TEXT AS (substr(path, 1, max(instr(path, '/') - 1, 0))),
  slug   TEXT AS (substr(path, instr(path, '/') + 1)),
  path   TEXT,    -- under the store's root
  title  TEXT,
  size   INTEGER,
  mtime  INTEGER, -- in Unix seconds
  sha256 TEXT,    -- NULL for a file that was not read
  body   TEXT     -- NULL for such a file, and for a binary one
);

-- Turns an id into a path without touching the pages that hold bodies.
CREATE INDEX files_by_id ON files (id, path, mtime);

-- The words columns index what SQLite's tokenizer cannot find in the text:
-- CJK characters, parts of names and folded forms. They have nothing to show.
CREATE VIEW files_fts_source AS
  SELECT id, slug, title, body, '' AS title_words, '' AS body_words FROM files;

CREATE VIRTUAL TABLE files_fts USING fts5(
  slug, title, body, title_words, body_words,
  content = files_fts_source, content_rowid = id, tokenize = 'porter unicode61'
);
INSERT INTO files_fts (files_fts, rank) VALUES ('rank', 'bm25(3, 3, 1, 3, 1)'), ('hashsize', 33554432), ('usermerge', 2);

CREATE VIRTUAL TABLE grams USING fts5(
  tokens, content = '', detail = none, columnsize = 0, tokenize = ascii
);
INSERT INTO grams (grams, rank) VALUES ('hashsize', 33554432), ('usermerge', 2);

CREATE TABLE folders (
  path     TEXT PRIMARY KEY,
  stamp    INTEGER, -- when it was last listed; 0 proves nothing
  files    INTEGER,
  checksum INTEGER  -- of all its chunks
) WITHOUT ROWID;

-- A folder's entries, packed in chunks. Each holds the names from first on.
CREATE TABLE stamps (
  folder TEXT,
  first  TEXT,
  chunk  BLOB,
  PRIMARY KEY (folder, first)
);

CREATE TABLE state (
  tokens     TEXT,    -- the version of the rules that cut the text
  generation INTEGER, -- tells a rebuilt index from the one before
  serial     INTEGER, -- counts commits
  files      INTEGER,
  bytes      INTEGER, -- of indexed text
  churn      INTEGER  -- bytes whose postings are deleted but not yet merged away
);
INSERT INTO state VALUES ('', random(), 0, 0, 0, 0);
