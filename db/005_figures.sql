-- Figures and hosts get tables of their own, a result names the wire that carried it, and a mark
-- remembers its lines of the raw output. A measurement that is stored twice counts once.
-- SQLite 3.26 cannot drop a column, so the results are copied, with their ids.
PRAGMA legacy_alter_table = ON; -- or a rename would fail on a user's own view of these views
DROP VIEW v_pairs;
DROP VIEW v_findings;
DROP VIEW v_points;
DROP VIEW v_pingpong;
DROP VIEW v_results;

ALTER TABLE runs ADD COLUMN link_gbit REAL; -- as a person declared it
ALTER TABLE runs ADD COLUMN batch TEXT;     -- the same for runs that are sent one after another
ALTER TABLE runs ADD COLUMN spacing_s INTEGER;
ALTER TABLE runs ADD COLUMN due_at INTEGER;
CREATE INDEX runs_by_batch ON runs (batch) WHERE batch IS NOT NULL;

-- What was asked for, where the scheduler reported something else.
ALTER TABLE runs ADD COLUMN asked_queue TEXT;
ALTER TABLE runs ADD COLUMN asked_nodes INTEGER;
ALTER TABLE runs ADD COLUMN asked_walltime_s INTEGER;
ALTER TABLE runs ADD COLUMN default_queue TEXT; -- where a job went that asked for no queue
ALTER TABLE runs ADD COLUMN cluster TEXT;       -- as its scheduler calls it
ALTER TABLE runs ADD COLUMN merged INTEGER NOT NULL DEFAULT 0; -- another database paid for it

-- The rest of the price, for the cost of a program's result.
ALTER TABLE runs ADD COLUMN price_increment_s INTEGER;
ALTER TABLE runs ADD COLUMN price_overhead_s INTEGER;
ALTER TABLE runs ADD COLUMN rate_doubt TEXT; -- for a cap that is set before the run is sent

ALTER TABLE points ADD COLUMN at_s REAL; -- in a stream's log

-- A URL's query or fragment may be a signed link's token, so its bytes are overwritten too.
PRAGMA secure_delete = ON;
UPDATE runs SET source = substr(source, 1, instr(replace(source, '#', '?'), '?') - 1)
WHERE (source LIKE 'http://%' OR source LIKE 'https://%') AND source GLOB '*[?#]*';
PRAGMA secure_delete = FAST;

DROP TRIGGER remember_spending;
CREATE TRIGGER remember_spending AFTER DELETE ON runs
WHEN old.node_hours > 0 AND old.kind = 'job' AND NOT old.merged
BEGIN
    INSERT INTO forgotten_spending
    VALUES (coalesce(old.ended_at, old.created_at), old.node_hours, old.cost, old.currency);
END;

DROP VIEW v_runs;
CREATE VIEW v_runs AS
SELECT id AS run, provider, coalesce(queue, default_queue) AS queue,
       node_constraint AS "constraint", suite, suite_hash, nodes,
       kind, state, reason, detail, job_id, source,
       strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date,
       strftime('%Y-%m-%dT%H:%M:%SZ', submitted_at, 'unixepoch') AS submitted_at,
       strftime('%Y-%m-%dT%H:%M:%SZ', started_at, 'unixepoch') AS started_at,
       strftime('%Y-%m-%dT%H:%M:%SZ', ended_at, 'unixepoch') AS ended_at,
       price_per_node_hour, currency, node_hours, cost, walltime_s,
       asked_queue, asked_nodes, asked_walltime_s, merged
FROM runs;

CREATE TABLE figures (
    result_id INTEGER NOT NULL REFERENCES results (id) ON DELETE CASCADE,
    host INTEGER NOT NULL, -- a position in hosts, or -1 for the whole result
    metric TEXT NOT NULL,
    value REAL NOT NULL,
    low REAL, -- the 95% interval over launches
    high REAL,
    scatter REAL, -- the highest launch over the lowest; of all pairs, a typical pair's
    worst_launch REAL,
    PRIMARY KEY (result_id, host, metric)
) WITHOUT ROWID;

INSERT INTO figures (result_id, host, metric, value, low, high)
SELECT * FROM (
    SELECT id, -1, 'latency_us', latency_us AS value, latency_low_us, latency_high_us FROM results
    UNION ALL SELECT id, -1, 'bandwidth_mb_s', bandwidth_mb_s, NULL, NULL FROM results
    UNION ALL SELECT id, -1, 'tail_us', tail_us, NULL, NULL FROM results
) WHERE value IS NOT NULL ORDER BY 1, 3;

CREATE TABLE hosts (
    result_id INTEGER NOT NULL REFERENCES results (id) ON DELETE CASCADE,
    position INTEGER NOT NULL, -- from 0, as pairs and figures count them
    name TEXT NOT NULL,
    latency_group INTEGER, -- all-pairs
    cpu_model TEXT,
    cores INTEGER,
    memory_mb INTEGER,
    kernel TEXT,
    virtualisation TEXT,
    instance_type TEXT,
    gpu_model TEXT,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

-- Format 4 kept the first host's facts only; 'rejudge' reads the others' from the raw output.
INSERT INTO hosts
WITH RECURSIVE split (result_id, position, name, latency_group, names_left, groups_left) AS (
    SELECT id, -1, NULL, NULL, hosts || char(10), host_groups || ' ' FROM results WHERE hosts != ''
    UNION ALL
    SELECT result_id, position + 1,
           substr(names_left, 1, instr(names_left, char(10)) - 1),
           nullif(CAST(groups_left AS INTEGER), 0),
           substr(names_left, instr(names_left, char(10)) + 1),
           substr(groups_left, instr(groups_left, ' ') + 1)
    FROM split WHERE names_left != ''
    ORDER BY 1
)
SELECT result_id, split.position, name, latency_group,
       cpu_model, cores, memory_mb, kernel, virtualisation, instance_type, NULL
FROM split LEFT JOIN results ON results.id = result_id AND split.position = 0
WHERE split.position >= 0;

CREATE TABLE new_results (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    variant TEXT,
    tool TEXT,
    suite TEXT,
    benchmark TEXT,
    nodes INTEGER,
    placement_claimed TEXT NOT NULL,
    quantity TEXT NOT NULL,
    buffer TEXT NOT NULL,
    processes INTEGER,
    mode TEXT,
    placement_observed TEXT NOT NULL,
    verdict TEXT NOT NULL,
    spread REAL,
    half_peak_bytes REAL,
    launches INTEGER,
    tool_version TEXT,
    fabric TEXT,
    link_gbit REAL,
    mpi_library TEXT,
    proof TEXT, -- one sentence a line
    own_job INTEGER NOT NULL DEFAULT 0,
    first_line INTEGER, -- of the raw output; unknown for format 4's until they are read again
    last_line INTEGER,
    wire_protocol TEXT, -- likewise unknown for format 4's
    wire_network TEXT,
    wire_adapters TEXT, -- joined by spaces
    wire_gbit REAL,
    part_hash TEXT, -- of its suite's definition, where the run's suite includes that
    listed_gpu TEXT, -- the model in a tool's own output, which may name no host
    command TEXT, -- from here on: of a user's own program
    definition TEXT,
    time_unit TEXT,
    rate_unit TEXT,
    scale REAL,
    UNIQUE (run_id, position)
);

INSERT INTO new_results
SELECT id, run_id, position, variant, tool, suite, benchmark, nodes, placement_claimed, quantity,
       buffer, processes, mode, placement_observed, verdict, spread, half_peak_bytes, launches,
       tool_version, fabric, link_gbit, mpi_library, proof, suite IS NOT NULL, NULL, NULL,
       NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM results;
DROP TABLE results;
ALTER TABLE new_results RENAME TO results;

-- A mark belongs to its lines. Its position follows them whenever the output is read again: 0 is
-- the whole run, and NULL says that no result is read from those lines at present.
CREATE TABLE new_marks (
    run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position INTEGER,
    mark TEXT NOT NULL,
    reason TEXT NOT NULL,
    marked_at INTEGER NOT NULL,
    first_line INTEGER,
    last_line INTEGER,
    spares_until INTEGER, -- an exclusion of format 4 spares the copies stored until then
    UNIQUE (run_id, position)
);
INSERT INTO new_marks
SELECT *, NULL, NULL, CASE mark WHEN 'exclude' THEN (SELECT max(created_at) FROM runs) END
FROM marks;
DROP TABLE marks;
ALTER TABLE new_marks RENAME TO marks;
PRAGMA legacy_alter_table = OFF;

-- What tells measurements apart; model/fingerprint.h has the columns. Format 4's results get theirs
-- from the next 'import' or 'rejudge'.
CREATE TABLE fingerprints (
    result_id INTEGER PRIMARY KEY REFERENCES results (id) ON DELETE CASCADE,
    measurement INTEGER NOT NULL, -- the same for all results that hold it
    stamp INTEGER,
    hosts INTEGER,
    weight INTEGER NOT NULL,
    row_digests BLOB
);
CREATE INDEX fingerprints_by_measurement ON fingerprints (measurement);

CREATE TABLE fingerprint_keys (
    key INTEGER NOT NULL,
    result_id INTEGER NOT NULL REFERENCES results (id) ON DELETE CASCADE,
    PRIMARY KEY (result_id, key)
) WITHOUT ROWID;
CREATE INDEX fingerprint_keys_by_key ON fingerprint_keys (key, result_id);

-- Two imports of one log, before and after it grew.
CREATE TABLE grown_logs (
    shorter_run INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    longer_run INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    PRIMARY KEY (shorter_run, longer_run)
) WITHOUT ROWID;
CREATE INDEX grown_logs_by_longer ON grown_logs (longer_run);

-- The results that do not count, because another result of their measurement does.
CREATE TABLE duplicates (
    result_id INTEGER PRIMARY KEY REFERENCES results (id) ON DELETE CASCADE,
    original_id INTEGER NOT NULL REFERENCES results (id) ON DELETE CASCADE
);
CREATE INDEX duplicates_by_original ON duplicates (original_id);

CREATE VIEW v_results AS
SELECT runs.id || '.' || results.position AS id, runs.id AS run, results.position,
       strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date, source,
       provider, queue, node_constraint AS "constraint", variant, tool, results.suite, benchmark,
       results.nodes, placement_claimed, quantity, buffer, processes, mode,
       placement_observed, verdict,
       coalesce(own.mark, whole.mark) AS mark, coalesce(own.reason, whole.reason) AS mark_reason,
       original_id IS NULL AND coalesce(coalesce(own.mark, whole.mark) = 'accept',
                                        verdict IN ('verified', 'plausible')) AS trusted,
       latency.value AS latency_us, latency.low AS latency_low_us, latency.high AS latency_high_us,
       tail.value AS tail_us, bandwidth.value AS bandwidth_mb_s, half_peak_bytes,
       spread, launches, results.fabric,
       (SELECT group_concat(name, ' ') FROM hosts WHERE result_id = results.id) AS hosts,
       cpu_model, cores, memory_mb, kernel, virtualisation, instance_type, mpi_library,
       tool_version, price_per_node_hour, currency, own_job, results.link_gbit,
       wire_protocol, wire_network, wire_adapters, wire_gbit,
       (SELECT run_id || '.' || position FROM results WHERE id = original_id) AS duplicate_of,
       command, definition, time_unit, rate_unit, scale,
       coalesce(gpu_model, listed_gpu) AS gpu_model
FROM results
JOIN runs ON runs.id = results.run_id
LEFT JOIN duplicates ON duplicates.result_id = results.id
LEFT JOIN marks own ON own.run_id = runs.id AND own.position = results.position
LEFT JOIN marks whole ON whole.run_id = runs.id AND whole.position = 0
LEFT JOIN hosts first_host ON first_host.result_id = results.id AND first_host.position = 0
LEFT JOIN figures latency
    ON latency.result_id = results.id AND latency.host = -1 AND latency.metric = 'latency_us'
LEFT JOIN figures tail
    ON tail.result_id = results.id AND tail.host = -1 AND tail.metric = 'tail_us'
LEFT JOIN figures bandwidth
    ON bandwidth.result_id = results.id AND bandwidth.host = -1
    AND bandwidth.metric = 'bandwidth_mb_s';

-- What the ranking is computed from.
CREATE VIEW v_pingpong AS
SELECT * FROM v_results
WHERE trusted AND quantity = 'pingpong' AND buffer = 'host' AND placement_claimed = 'inter';

-- In the worst launch, of a pair that ran alone.
ALTER TABLE pairs ADD COLUMN worst_us REAL;
ALTER TABLE pairs ADD COLUMN worst_mb_s REAL;

-- Faults that a sweep has announced, until they clear. An id is never used again.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    variant TEXT,
    subject TEXT NOT NULL,
    hosts TEXT, -- those at fault, a line each
    unproven INTEGER NOT NULL,
    message TEXT NOT NULL
);

-- A run stays on this list until its folder is gone, but raises and clears alerts only once.
ALTER TABLE sweep_runs ADD COLUMN reviewed INTEGER NOT NULL DEFAULT 0;

CREATE VIEW v_points AS
SELECT v.id, run, date, provider, queue, "constraint", v.variant, v.tool, v.suite, v.benchmark,
       v.nodes, v.placement_claimed, v.quantity, v.buffer, v.mode, v.verdict, trusted,
       coalesce(points.processes, v.processes) AS processes, bytes, repetitions, time_us, mb_s,
       printed_mb_s, min_us, p99_us, mean_us, low_us, high_us, messages_s, serial_us, at_s
FROM v_results v
JOIN results ON results.run_id = v.run AND results.position = v.position
JOIN points ON points.result_id = results.id;

CREATE VIEW v_figures AS
SELECT v.id, run, date, provider, queue, "constraint", v.variant, v.tool, v.suite, v.benchmark,
       v.nodes, v.placement_claimed, v.quantity, v.buffer, v.processes, v.mode, v.verdict, trusted,
       metric, hosts.name AS host, value, low, high
FROM v_results v
JOIN results ON results.run_id = v.run AND results.position = v.position
JOIN figures ON figures.result_id = results.id
LEFT JOIN hosts ON hosts.result_id = results.id AND hosts.position = figures.host;

CREATE VIEW v_hosts AS
SELECT runs.id || '.' || results.position AS id, runs.id AS run, provider, name AS host,
       latency_group, cpu_model, cores, memory_mb, kernel, virtualisation, instance_type, gpu_model
FROM hosts JOIN results ON results.id = result_id JOIN runs ON runs.id = results.run_id;

-- A finding about a job as a whole has no result id.
CREATE VIEW v_findings AS
SELECT runs.id || '.' || results.position AS id, runs.id AS run, provider,
       rule, severity, message, remedy
FROM findings JOIN results ON results.id = result_id JOIN runs ON runs.id = results.run_id
UNION ALL
SELECT NULL, runs.id, provider, rule, severity, message, remedy
FROM run_findings JOIN runs ON runs.id = run_id;

CREATE VIEW v_pairs AS
SELECT runs.id || '.' || results.position AS id, runs.id AS run, provider, a.name AS host_a,
       b.name AS host_b, latency_us, mb_s, retested, slow
FROM pairs
JOIN hosts a ON a.result_id = pairs.result_id AND a.position = host_a
JOIN hosts b ON b.result_id = pairs.result_id AND b.position = host_b
JOIN results ON results.id = pairs.result_id
JOIN runs ON runs.id = results.run_id;
