-- From version 3 to 4. New columns are in the order of table.c.

ALTER TABLE isolates ADD COLUMN ready_ns INTEGER;
ALTER TABLE isolates ADD COLUMN ready_thread INTEGER;

-- A stored spec has every field, so that it equals a new one that means the same.
UPDATE isolates SET spec = json_insert(spec, '$.idle_seconds', 30, '$.cell', NULL, '$.jdk', NULL,
  '$.ready', json_object('port', NULL, 'path', NULL, 'log', NULL, 'timeout_seconds', 120,
    'interval_seconds', 5, 'failures', 3),
  '$.ports', json_object(), '$.update', 'stop-first', '$.priority', 0, '$.labels', json_object(),
  '$.snapshot', json('false'));

-- As for a new spec: the heap's size, from 256 MiB to 28 GiB, or null if java's options decide.
UPDATE isolates SET spec = json_insert(spec, '$.limits.stack_bytes',
  iif(EXISTS (
      SELECT 1 FROM (
        SELECT value AS options FROM json_each(spec, '$.vm_options') UNION ALL
        SELECT value FROM json_each(spec, '$.env')
          WHERE key IN ('JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS', '_JAVA_OPTIONS'))
      WHERE ' ' || options GLOB '* -Xss*' OR ' ' || options GLOB '* -XX:ThreadStackSize=*'),
    NULL, min(max(spec ->> '$.limits.heap_bytes', 256 << 20), 28 << 30)));

DROP VIEW runs;
CREATE VIEW runs AS
  SELECT id, name, state, exit_code, reason, created_at, ended_at,
    startup_ns / 1e6 AS startup_ms, cpu_ns / 1e6 AS cpu_ms, classes_loaded,
    coalesce(spec ->> 'main_class', spec ->> 'jar', spec ->> 'module', spec ->> 'source_file')
      AS program,
    ready_ns / 1e6 AS ready_ms
  FROM isolates;

ALTER TABLE classes ADD COLUMN thread_id INTEGER;
ALTER TABLE classes ADD COLUMN link_thread_id INTEGER;
ALTER TABLE classes ADD COLUMN init_thread_id INTEGER;
ALTER TABLE classes ADD COLUMN load_stack INTEGER;
ALTER TABLE classes ADD COLUMN init_stack INTEGER;
ALTER TABLE classes ADD COLUMN transform_ns INTEGER;
ALTER TABLE template_classes ADD COLUMN thread_id INTEGER;
ALTER TABLE template_classes ADD COLUMN link_thread_id INTEGER;
ALTER TABLE template_classes ADD COLUMN init_thread_id INTEGER;
ALTER TABLE template_classes ADD COLUMN load_stack INTEGER;
ALTER TABLE template_classes ADD COLUMN init_stack INTEGER;
ALTER TABLE template_classes ADD COLUMN transform_ns INTEGER;

-- The data of these two is as base/stack_log.h says.
CREATE TABLE stacks (
  isolate_id INTEGER NOT NULL, position INTEGER NOT NULL, data BLOB NOT NULL,
  PRIMARY KEY (isolate_id, position));
CREATE TABLE profiles (
  isolate_id INTEGER PRIMARY KEY, launch_ns INTEGER NOT NULL, queued_ns INTEGER NOT NULL,
  has_ended INTEGER NOT NULL, data BLOB NOT NULL);

ALTER TABLE isolates ADD COLUMN class_path_rows INTEGER;
CREATE TABLE class_path (
  isolate_id INTEGER NOT NULL, position INTEGER NOT NULL, path TEXT NOT NULL, name TEXT NOT NULL,
  origin TEXT NOT NULL, parent TEXT, existed INTEGER NOT NULL,
  PRIMARY KEY (isolate_id, position)) WITHOUT ROWID;

DROP VIEW source_times;
CREATE VIEW source_times AS
  SELECT i.id AS isolate_id, i.name AS isolate,
    iif(source GLOB '/*' OR source GLOB '*:[^0-9]*', source, '(generated)') AS source,
    sum(load_ns IS NOT NULL AND size_bytes IS NOT NULL) AS classes, sum(self_ns) / 1e6 AS self_ms
  FROM classes c JOIN isolates i ON i.id = c.owner_id GROUP BY 1, 3;

ALTER TABLE isolates ADD COLUMN first_id INTEGER;
UPDATE isolates SET first_id = coalesce(program_id, id);
CREATE INDEX isolates_by_first ON isolates (first_id);

ALTER TABLE isolates ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN last_error TEXT;
ALTER TABLE isolates ADD COLUMN deadlocked_threads INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN pid INTEGER;
ALTER TABLE isolates ADD COLUMN cell TEXT;
ALTER TABLE isolates ADD COLUMN java_version TEXT;
ALTER TABLE isolates ADD COLUMN rolled_back INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN command INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN proof INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN code TEXT;
ALTER TABLE isolates ADD COLUMN fallback TEXT;
ALTER TABLE isolates ADD COLUMN known_ports TEXT;
ALTER TABLE isolates ADD COLUMN restored INTEGER NOT NULL DEFAULT 0;
ALTER TABLE isolates ADD COLUMN restored_from INTEGER;
ALTER TABLE isolates ADD COLUMN snapshot_id TEXT;
ALTER TABLE isolates ADD COLUMN snapshot_note TEXT;

-- Ranking or counting a run's classes reads this, which is a tenth of their rows. It is in their own
-- order, so that it is cheap to add to.
CREATE INDEX class_costs ON classes (owner_id, id, self_ns, load_ns, load_self_ns, link_ns,
  verify_ns, init_ns, init_self_ns);

ALTER TABLE logs ADD COLUMN time_ns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE logs ADD COLUMN marks BLOB;
CREATE INDEX logs_by_time ON logs (time_ns, isolate_id, position);
