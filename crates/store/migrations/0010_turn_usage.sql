-- What each turn used. A row names no chat and holds none of its text, so that it can outlive the chat.
CREATE TABLE turn_usage (
    id INTEGER PRIMARY KEY,
    -- When the turn ended.
    at INTEGER NOT NULL,
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cached_input_tokens INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL,
    -- The tokens come from the text's size.
    estimated INTEGER NOT NULL,
    -- Null where no price was known.
    cost_usd REAL
) STRICT;

CREATE INDEX turn_usage_by_time ON turn_usage (at);

-- The skills that each of those turns read or inlined.
CREATE TABLE turn_usage_skills (
    turn_id INTEGER NOT NULL REFERENCES turn_usage (id) ON DELETE CASCADE,
    skill_id TEXT NOT NULL,
    PRIMARY KEY (turn_id, skill_id)
) STRICT, WITHOUT ROWID;
