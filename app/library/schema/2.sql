-- From format 1 to 2. Runs inside one transaction, with foreign keys off, so that a table can be
-- rebuilt without losing the rows that refer to it.

-- Format 1's bursts could hide a real difference, so the next scan works them out again.
UPDATE images SET burst = NULL WHERE burst IS NOT NULL;
REPLACE INTO facts SELECT 'bursts_due', 'true' WHERE EXISTS (SELECT 1 FROM images);
