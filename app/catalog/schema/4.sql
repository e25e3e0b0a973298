-- From format 3 to 4.

-- Boxes on labels.

-- Regions: a detector's boxes, and tiles.

-- Sorting into classes.

-- Splits of training sets.

-- Duplicates, and the overview.

-- Metadata.

-- New arrivals, and keywords written to sidecars.
