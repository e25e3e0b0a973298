-- From format 3 to 4.

-- Boxes on labels.
ALTER TABLE labels ADD boxes TEXT;                         -- JSON: x, y, width, height and source of each
ALTER TABLE labels ADD boxed_at REAL NOT NULL DEFAULT 0;   -- like made_at: when they were given, or dropped
ALTER TABLE images ADD version INTEGER NOT NULL DEFAULT 0; -- how often it has looked different: see turns.py

-- The box that a query picture was cut by, and what it was drawn on: an image, or an upload.
ALTER TABLE query_pictures ADD box TEXT;                   -- JSON
ALTER TABLE query_pictures ADD row INTEGER;
ALTER TABLE query_pictures ADD version INTEGER;            -- the image's, at the time
ALTER TABLE query_pictures ADD whole BLOB;                 -- the upload, as a PNG

-- Regions: a detector's boxes, and tiles.

CREATE TABLE detector_imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,            -- of the file, and of how its paths were read
    format TEXT NOT NULL,
    min_confidence REAL NOT NULL,
    created_at TEXT NOT NULL,
    images INTEGER NOT NULL,                -- that got a box
    boxes INTEGER NOT NULL
);

-- What the detector looked for, and where. There it replaces the boxes of earlier imports.
CREATE TABLE detector_categories (
    import INTEGER NOT NULL REFERENCES detector_imports ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (import, name)
) WITHOUT ROWID;
CREATE TABLE detector_images (
    image INTEGER NOT NULL,
    import INTEGER NOT NULL REFERENCES detector_imports ON DELETE CASCADE,
    PRIMARY KEY (image, import)
) WITHOUT ROWID;

CREATE TABLE detections (
    image INTEGER NOT NULL,
    import INTEGER NOT NULL REFERENCES detector_imports ON DELETE CASCADE,
    number INTEGER NOT NULL,
    category TEXT NOT NULL,
    confidence REAL,
    x REAL NOT NULL, y REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL,
    replaced INTEGER NOT NULL,
    outdated INTEGER NOT NULL,              -- the image has changed, and not by a turn
    PRIMARY KEY (image, import, number)
) WITHOUT ROWID;
CREATE VIEW current_detections AS SELECT * FROM detections WHERE NOT replaced AND NOT outdated;
CREATE INDEX detections_by_category ON detections (category, image, replaced, outdated);

-- Where in its file an image's further regions are. Their checksum is in `checksums`.
CREATE TABLE further_regions (
    store TEXT NOT NULL,
    row INTEGER NOT NULL,
    start INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (store, row)
) WITHOUT ROWID;

-- Sorting into classes.

-- With the label 'relevant', in a search that sorts. There 'irrelevant' is "none of these".
ALTER TABLE labels ADD class TEXT;

-- A search that sorts has one from its start. The latest whose round stands is in force.
CREATE TABLE class_lists (
    search TEXT NOT NULL REFERENCES searches ON DELETE CASCADE,
    round_id INTEGER NOT NULL,
    classes TEXT NOT NULL,                  -- JSON
    PRIMARY KEY (search, round_id)
);

-- Splits of training sets.
CREATE TABLE splits (
    search TEXT NOT NULL REFERENCES searches ON DELETE CASCADE,
    recipe TEXT NOT NULL,                   -- JSON: the shares, the seed and what stays together
    splits BLOB NOT NULL,                   -- a byte for each row of the collection, deflated
    PRIMARY KEY (search, recipe)
);

-- Duplicates, and the overview.
ALTER TABLE images ADD compared BLOB;       -- the content that was compared with all the others

CREATE TABLE signatures (
    row INTEGER PRIMARY KEY,
    content BLOB NOT NULL,                  -- that they were made from; if imported, the image's id
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    size INTEGER NOT NULL,
    taken_at TEXT,                          -- the file's own, whatever a sidecar says
    signature BLOB NOT NULL                 -- see similar/landmarks.py
);

CREATE TABLE duplicate_verdicts (
    first INTEGER NOT NULL,                 -- the lesser row
    second INTEGER NOT NULL,
    likeness INTEGER NOT NULL,              -- see similar/duplicate_verdicts.py
    first_flaws INTEGER NOT NULL,
    second_flaws INTEGER NOT NULL,
    apart REAL NOT NULL,
    UNIQUE (first, second)
);

-- Metadata.
ALTER TABLE images ADD camera TEXT;
ALTER TABLE images ADD camera_serial TEXT;
ALTER TABLE images ADD rating INTEGER;
ALTER TABLE images ADD keywords TEXT;       -- JSON
ALTER TABLE images ADD latitude REAL;
ALTER TABLE images ADD longitude REAL;
ALTER TABLE images ADD metadata_version INTEGER NOT NULL DEFAULT 0;  -- its reader's; 0 is unread
-- A sidecar may correct `taken_at`. A RAW and its JPEG are paired by the time in their files.
ALTER TABLE images ADD file_time TEXT;
UPDATE images SET file_time = taken_at WHERE taken_at IS NOT NULL;
CREATE INDEX images_by_file_time ON images (file_time) WHERE file_time IS NOT NULL;
CREATE INDEX images_by_camera ON images (camera, camera_serial) WHERE camera IS NOT NULL;
CREATE INDEX images_by_rating ON images (rating) WHERE rating IS NOT NULL;
CREATE INDEX images_by_place ON images (latitude, longitude) WHERE latitude IS NOT NULL;
CREATE INDEX images_by_metadata_version ON images (metadata_version)
WHERE present AND described IS NOT NULL;

-- To find images by: their keywords, and those above them in a hierarchy.
CREATE TABLE keywords (
    image INTEGER NOT NULL REFERENCES images,
    folded TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (folded, image)
) WITHOUT ROWID;
CREATE INDEX keywords_by_image ON keywords (image);

-- The matches of a deleted search, or of one of its classes, while another search's scope names it.
CREATE TABLE last_matches (
    search TEXT NOT NULL,
    class TEXT NOT NULL,                    -- empty for a search that finds
    name TEXT NOT NULL,
    rows BLOB NOT NULL,                     -- 64-bit numbers, deflated
    PRIMARY KEY (search, class)
);

-- What the last scan saw beside each picture that has any.
CREATE TABLE sidecars (
    folder TEXT NOT NULL,
    picture TEXT NOT NULL,
    names TEXT NOT NULL,                    -- with "/" between them; the first wins
    fingerprint INTEGER NOT NULL,           -- of them all
    PRIMARY KEY (folder, picture)
) WITHOUT ROWID;

-- New arrivals, and keywords written to sidecars.

-- The images that a search's person has had the chance to see. All others are new to it.
CREATE TABLE reviews (
    search TEXT PRIMARY KEY REFERENCES searches ON DELETE CASCADE,
    reviewed_at TEXT NOT NULL,
    rows INTEGER NOT NULL,                  -- all before this one,
    lacking BLOB                            -- but for these: a bit for each, deflated
);
INSERT INTO reviews SELECT id, updated_at, (SELECT count(*) FROM images), NULL FROM searches;

-- It outlasts its searches, as the keywords do.
CREATE TABLE written_sidecars (
    image INTEGER NOT NULL,
    path TEXT NOT NULL,
    picture TEXT NOT NULL,                  -- the path of the file that it lies beside
    claims TEXT NOT NULL,                   -- JSON: [search, keyword asked for, keyword] for each
    traces TEXT NOT NULL,                   -- JSON: what was put in, so that it can be taken out
    PRIMARY KEY (image, path)
);

-- For undo: the claims that a sidecar had before the last run.
CREATE TABLE sidecar_changes (
    run TEXT NOT NULL,
    image INTEGER NOT NULL,
    path TEXT NOT NULL,
    picture TEXT NOT NULL,
    claims TEXT NOT NULL,
    in_file INTEGER NOT NULL,               -- 0 if only its claims changed
    PRIMARY KEY (run, image, path)
) WITHOUT ROWID;
