-- Format 1. Frozen: a change goes into the next file. Its release made the search tables only when
-- they were first needed, so this is run again on a format 1 folder, and must stay repeatable.

CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Never deleted, so that labels outlive files. Labels use `id`; only vectors use `row`.
CREATE TABLE IF NOT EXISTS images (
    row INTEGER PRIMARY KEY,            -- from 0, without gaps
    id TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,                 -- of its main file, or where that was last seen
    present INTEGER NOT NULL DEFAULT 1,
    width INTEGER,
    height INTEGER,
    taken_at TEXT,
    described BLOB,                     -- the content that its vectors were made from
    stale INTEGER NOT NULL DEFAULT 0,   -- its main file now has other content
    sketch INTEGER,                     -- 64 bits of its layout, to find bursts
    burst INTEGER                       -- the row that leads its burst
);
CREATE INDEX IF NOT EXISTS images_by_path ON images (path) WHERE present;
CREATE INDEX IF NOT EXISTS images_missing ON images (path) WHERE NOT present;
CREATE INDEX IF NOT EXISTS images_stale ON images (row) WHERE stale;
CREATE INDEX IF NOT EXISTS images_by_time ON images (taken_at) WHERE taken_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS images_by_burst ON images (burst) WHERE burst IS NOT NULL;

-- Every run of bytes that was ever an image's file, so that it is known wherever it turns up.
CREATE TABLE IF NOT EXISTS contents (
    hash BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    pixels BLOB NOT NULL,               -- a hash that metadata does not change
    image INTEGER NOT NULL REFERENCES images
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS contents_by_size ON contents (size);
CREATE INDEX IF NOT EXISTS contents_by_pixels ON contents (pixels);

-- What the last scan saw. An imported collection has no rows here.
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    stamp INTEGER,                      -- size and times; NULL until the file is read again
    content BLOB,
    image INTEGER REFERENCES images,
    spare INTEGER NOT NULL DEFAULT 0,   -- a copy or a RAW companion of the main file
    reason TEXT                         -- why it was skipped
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_folder ON files (folder, stamp);
CREATE INDEX IF NOT EXISTS files_by_image ON files (image);
CREATE INDEX IF NOT EXISTS files_by_lower_path ON files (lower(path));
CREATE INDEX IF NOT EXISTS files_spare ON files (path, image) WHERE spare;
CREATE INDEX IF NOT EXISTS files_skipped ON files (path) WHERE reason IS NOT NULL;

CREATE TABLE IF NOT EXISTS folders (
    parent TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (parent, path)
) WITHOUT ROWID;

-- A stored vector counts only while its bytes have this checksum.
CREATE TABLE IF NOT EXISTS checksums (
    store TEXT NOT NULL,
    row INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (store, row)
) WITHOUT ROWID;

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
