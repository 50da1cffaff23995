-- A page may still show a deleted job or run, so no number is used twice.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    draft TEXT NOT NULL,
    -- Null while the job is paused.
    next_run_at INTEGER
) STRICT;

CREATE TABLE job_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job_id INTEGER NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    started_at INTEGER NOT NULL,
    manual INTEGER NOT NULL,
    -- Outlives the session, so that the history can say that it was deleted.
    session_id TEXT,
    -- Null until the run ends.
    ending TEXT
) STRICT;

CREATE INDEX job_runs_by_job ON job_runs (job_id, id);

CREATE UNIQUE INDEX one_unfinished_run ON job_runs (job_id) WHERE ending IS NULL;
