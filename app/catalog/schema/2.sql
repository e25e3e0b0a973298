-- From format 1 to 2. Runs inside one transaction, with foreign keys off, so that a table can be
-- rebuilt without losing the rows that refer to it.

-- Format 1's bursts could hide a real difference, so the next scan works them out again.
UPDATE images SET burst = NULL WHERE burst IS NOT NULL;
REPLACE INTO facts SELECT 'bursts_due', 'true' WHERE EXISTS (SELECT 1 FROM images);

-- A round's number is its place among the standing rounds, and is used again after an undo. Its id,
-- the search's revision when it was made, never is.
ALTER TABLE rounds ADD COLUMN id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rounds ADD COLUMN source TEXT NOT NULL DEFAULT 'batch';
UPDATE rounds SET id = round;
UPDATE sessions SET revision = max(revision, (SELECT max(round) FROM rounds WHERE session = sessions.id));

-- The id of an import that changed nothing, while that is what an undo would take back.
ALTER TABLE sessions ADD COLUMN empty_round INTEGER;

-- When the label was given, in milliseconds; 0 if the image was only passed over.
ALTER TABLE marks ADD COLUMN made_at REAL NOT NULL DEFAULT 0;
ALTER TABLE marks ADD COLUMN confirmed INTEGER NOT NULL DEFAULT 0;

-- Each image's latest mark. One with no mark, or a NULL label, is in the unlabelled pool.
DROP VIEW labels;
CREATE VIEW latest_marks AS
SELECT session, image, label, round, made_at, confirmed FROM marks WHERE NOT EXISTS (
    SELECT 1 FROM marks AS later
    WHERE later.session = marks.session AND later.image = marks.image AND later.round > marks.round
);

-- What redo brings back. A new round clears it.
CREATE TABLE undone_rounds (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id INTEGER NOT NULL,
    source TEXT NOT NULL,
    marks TEXT NOT NULL,                    -- JSON: [image, label, made_at, confirmed] for each
    PRIMARY KEY (session, id)
);

-- JSON: what the request did, to answer its repeats alike.
ALTER TABLE request_keys ADD COLUMN outcome TEXT NOT NULL DEFAULT '{}';

-- The last few lines that a person drew through the results. The latest is the search's.
CREATE TABLE lines (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    revision INTEGER NOT NULL,              -- the search's, once it was drawn
    images INTEGER NOT NULL,                -- how many matches there were then
    sides BLOB NOT NULL,                    -- a byte for each row of the collection, deflated
    PRIMARY KEY (session, revision)
);

-- The revision of the last undo, redo or change of settings. Earlier rankings cannot be had again.
ALTER TABLE sessions ADD COLUMN rewritten INTEGER NOT NULL DEFAULT 0;

-- Whether two files show the same thing, so that no pair of a burst is decoded twice.
CREATE TABLE verdicts (
    first BLOB NOT NULL,                -- the lesser of the two hashes in `contents`
    second BLOB NOT NULL,
    same INTEGER NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;

-- Read by decoders that have since been mended: see rereading.py. More formats are known, too.
ALTER TABLE images ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
UPDATE images SET outdated = 1 WHERE described IS NOT NULL;
CREATE INDEX images_outdated ON images (row) WHERE outdated;
UPDATE files SET stamp = NULL WHERE image IS NULL;

-- In the order in which an image's copies are preferred, so that the first is found at once.
DROP INDEX files_by_image;
CREATE INDEX files_by_image ON files (image, content, stamp IS NULL, length(path), path);

-- SQLite does not notice every kind of damage inside a long value.
ALTER TABLE query_vectors ADD COLUMN checksum INTEGER;

-- More RAWs are now known for their JPEGs' companions.
REPLACE INTO facts SELECT 'pairs_due', 'true' WHERE EXISTS (SELECT 1 FROM files);
