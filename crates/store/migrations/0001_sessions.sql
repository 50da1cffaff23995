CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    attributes TEXT NOT NULL,
    revision INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    -- Made by the page and not used yet, so left out of the list.
    blank INTEGER NOT NULL,
    -- What the running turn has so far. Null while no turn runs.
    checkpoint TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE INDEX sessions_by_activity ON sessions (blank, updated_at DESC);

CREATE TABLE events (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    format INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (session_id, seq)
) STRICT;
