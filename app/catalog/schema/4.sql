-- From format 3 to 4.

-- Boxes on labels.
ALTER TABLE labels ADD boxes TEXT;                         -- JSON: x, y, width, height and source of each
ALTER TABLE labels ADD boxed_at REAL NOT NULL DEFAULT 0;   -- like made_at: when they were given, or dropped

-- Regions: a detector's boxes, and tiles.

-- Sorting into classes.

-- Splits of training sets.

-- Duplicates, and the overview.

-- Metadata.

-- New arrivals, and keywords written to sidecars.
