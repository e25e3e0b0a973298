CREATE TABLE IF NOT EXISTS sessions (
    id TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,    -- grows with every change
    settings TEXT NOT NULL                  -- JSON
);

-- Round 0 holds the examples. Each later one is a request that changed some label.
CREATE TABLE IF NOT EXISTS rounds (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    round INTEGER NOT NULL,
    top TEXT,                               -- JSON: the best results' ids after it, once asked for
    PRIMARY KEY (session, round)
) WITHOUT ROWID;

-- Every change of label, which undo takes back. A NULL label takes a mark off.
CREATE TABLE IF NOT EXISTS marks (
    session TEXT NOT NULL,
    image TEXT NOT NULL REFERENCES images (id),
    round INTEGER NOT NULL,
    label TEXT CHECK (label IN ('relevant', 'irrelevant', 'skip')),
    PRIMARY KEY (session, image, round),
    FOREIGN KEY (session, round) REFERENCES rounds ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS marks_by_round ON marks (session, round);

-- Each image's current label. An image with none is in the unlabelled pool.
CREATE VIEW IF NOT EXISTS labels AS
SELECT session, image, label, round FROM marks WHERE label IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM marks AS later
    WHERE later.session = marks.session AND later.image = marks.image AND later.round > marks.round
);

-- Samples drawn by chance. Their answers are ordinary marks. An image's row never changes.
CREATE TABLE IF NOT EXISTS audits (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    strata BLOB NOT NULL,                   -- a byte for each row of the collection, deflated
    drawn TEXT NOT NULL,                    -- JSON: rows, in the order to be answered
    PRIMARY KEY (session, number)
);

CREATE TABLE IF NOT EXISTS request_keys (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL,
    PRIMARY KEY (session, key)
) WITHOUT ROWID;

-- The uploads and boxes that a search started from, as pictures, so that any features can use them.
CREATE TABLE IF NOT EXISTS query_pictures (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    png BLOB NOT NULL,
    PRIMARY KEY (session, number)
);

-- A cache, so that resuming a search need not load the model.
CREATE TABLE IF NOT EXISTS query_vectors (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    features TEXT NOT NULL,
    part TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (session, features, part)
);

CREATE TABLE IF NOT EXISTS uploads (id TEXT PRIMARY KEY, png BLOB NOT NULL);
