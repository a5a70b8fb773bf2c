-- From version 1 to 2. New columns are in the order of table.c.

ALTER TABLE isolates ADD COLUMN program_id INTEGER;
UPDATE isolates SET program_id = id WHERE current = 1;

ALTER TABLE isolates ADD COLUMN limits_met TEXT;

ALTER TABLE isolates ADD COLUMN output_bytes INTEGER;
