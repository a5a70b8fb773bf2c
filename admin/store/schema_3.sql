-- From version 2 to 3. New columns are in the order of table.c.

ALTER TABLE isolates ADD COLUMN hibernated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN resident_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN hibernations INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN wakes INTEGER NOT NULL DEFAULT 0;
