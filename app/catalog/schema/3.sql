-- From format 2 to 3. Tables and columns take the code's words.

DROP VIEW latest_marks;
DROP INDEX marks_by_round;
DROP INDEX files_spare;
ALTER TABLE sessions RENAME TO searches;
ALTER TABLE marks RENAME TO labels;
ALTER TABLE rounds RENAME session TO search;
ALTER TABLE labels RENAME session TO search;
ALTER TABLE audits RENAME session TO search;
ALTER TABLE request_keys RENAME session TO search;
ALTER TABLE query_pictures RENAME session TO search;
ALTER TABLE query_vectors RENAME session TO search;
ALTER TABLE undone_rounds RENAME session TO search;
ALTER TABLE undone_rounds RENAME marks TO labels;
ALTER TABLE lines RENAME session TO search;
ALTER TABLE files RENAME stamp TO fingerprint;
ALTER TABLE files RENAME spare TO secondary;
CREATE INDEX labels_by_round ON labels (search, round);
CREATE INDEX files_secondary ON files (path, image) WHERE secondary;

-- Every change of label, with its image's row.
CREATE VIEW label_log AS SELECT labels.*, row FROM labels CROSS JOIN images ON id = image;

-- Each image's latest. One with none, or with a NULL label, is in the unlabelled pool.
CREATE VIEW latest_labels AS SELECT * FROM label_log WHERE NOT EXISTS (
    SELECT 1 FROM labels AS later WHERE later.search = label_log.search
    AND later.image = label_log.image AND later.round > label_log.round
);

-- The matches that an audit's estimate imagines, for its upper ends. It depends on the sample's design.
ALTER TABLE audits ADD imagined REAL NOT NULL DEFAULT 0.6;
