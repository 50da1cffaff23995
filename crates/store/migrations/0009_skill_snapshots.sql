-- What a skill's folder held when a turn started. A turn adds a row only if that is not the session's last.
CREATE TABLE skill_snapshots (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    -- Its SKILL.md, as the turn's receipt names it.
    path TEXT NOT NULL,
    -- The first event that was stored with the turn's start, by which a fork takes only its own past.
    seq INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    PRIMARY KEY (session_id, path, seq)
) STRICT;
