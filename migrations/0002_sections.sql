-- A long file's sections, each with a sketch of its grams. See fts/sections.go.
CREATE TABLE sections (
  id     INTEGER PRIMARY KEY, -- the file's
  packed BLOB
);

-- The rules for grams have changed, and those for words have not. The writer
-- that migrates cuts the rows' grams anew, in the same transaction.
ALTER TABLE state ADD COLUMN gramless INTEGER; -- whether it has yet to
INSERT INTO grams (grams) VALUES ('delete-all');
UPDATE state SET gramless = 1, tokens = '2' || substr(tokens, 2) WHERE tokens LIKE '1/%';
