-- Version 1 of the history. Columns are in the order of table.c.

CREATE TABLE id_reservation (first_unused INTEGER NOT NULL);
INSERT INTO id_reservation VALUES (1);

CREATE TABLE isolates (
  id INTEGER PRIMARY KEY, name TEXT, state TEXT NOT NULL, exit_code INTEGER, reason TEXT,
  created_at TEXT NOT NULL, ended_at TEXT, startup_ns INTEGER,
  heap_used_bytes INTEGER, heap_max_bytes INTEGER, threads INTEGER, classes_loaded INTEGER,
  cpu_ns INTEGER, records_dropped INTEGER, restarts INTEGER,
  current INTEGER NOT NULL, supervised INTEGER NOT NULL, declared INTEGER NOT NULL,
  template_id INTEGER, spec TEXT NOT NULL);
CREATE INDEX isolates_by_state ON isolates (state, current);
CREATE INDEX isolates_by_name ON isolates (name) WHERE name IS NOT NULL;
CREATE INDEX isolates_by_end ON isolates (current, ended_at);

-- Gives a list its total without a scan.
CREATE TABLE isolate_counts (
  state TEXT, current INTEGER, count INTEGER NOT NULL,
  PRIMARY KEY (state, current)) WITHOUT ROWID;
CREATE TRIGGER isolate_added AFTER INSERT ON isolates BEGIN
  INSERT INTO isolate_counts VALUES (new.state, new.current, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER isolate_removed AFTER DELETE ON isolates BEGIN
  UPDATE isolate_counts SET count = count - 1 WHERE state = old.state AND current = old.current;
END;
CREATE TRIGGER isolate_changed AFTER UPDATE ON isolates BEGIN
  UPDATE isolate_counts SET count = count - 1 WHERE state = old.state AND current = old.current;
  INSERT INTO isolate_counts VALUES (new.state, new.current, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TABLE classes (
  owner_id INTEGER NOT NULL, id INTEGER NOT NULL, name TEXT, self_ns INTEGER,
  loader TEXT, loader_parent TEXT, module TEXT, source TEXT, size_bytes INTEGER,
  origin TEXT, state TEXT, error TEXT,
  start_ns INTEGER, thread TEXT, loaded_by TEXT, loaded_by_id INTEGER,
  load_ns INTEGER, load_self_ns INTEGER,
  link_start_ns INTEGER, link_thread TEXT, link_ns INTEGER,
  verify_ns INTEGER, prepare_ns INTEGER, resolve_ns INTEGER,
  init_start_ns INTEGER, init_thread TEXT, init_ns INTEGER, init_self_ns INTEGER,
  init_cpu_ns INTEGER, init_wait_ns INTEGER, init_trigger TEXT,
  triggered_by TEXT, triggered_by_id INTEGER, trigger_site TEXT,
  PRIMARY KEY (owner_id, id)) WITHOUT ROWID;

CREATE TABLE template_classes AS SELECT * FROM classes;
CREATE UNIQUE INDEX template_classes_by_owner ON template_classes (owner_id, id);

CREATE TABLE logs (
  isolate_id INTEGER NOT NULL, position INTEGER NOT NULL, stream TEXT NOT NULL, data BLOB NOT NULL,
  PRIMARY KEY (isolate_id, position));

CREATE VIEW runs AS
  SELECT id, name, state, exit_code, reason, created_at, ended_at,
    startup_ns / 1e6 AS startup_ms, cpu_ns / 1e6 AS cpu_ms, classes_loaded,
    coalesce(spec ->> 'main_class', spec ->> 'jar', spec ->> 'module', spec ->> 'source_file')
      AS program
  FROM isolates;

CREATE VIEW class_times AS
  SELECT i.id AS isolate_id, i.name AS isolate, c.name AS class, c.loader, c.source, c.origin,
    c.self_ns / 1e6 AS self_ms, c.load_self_ns / 1e6 AS load_ms, c.verify_ns / 1e6 AS verify_ms,
    c.prepare_ns / 1e6 AS prepare_ms, c.resolve_ns / 1e6 AS resolve_ms,
    c.init_self_ns / 1e6 AS init_ms, c.init_trigger, c.triggered_by, c.trigger_site
  FROM classes c JOIN isolates i ON i.id = c.owner_id;

CREATE VIEW source_times AS
  SELECT isolate_id, isolate, source, count(*) AS classes, sum(self_ms) AS self_ms
  FROM class_times GROUP BY isolate_id, source;
