-- `skill` is a key without its provider, which is the same under every agent.
CREATE TABLE evals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    skill TEXT NOT NULL,
    -- How to find the skill again, to resume.
    reference TEXT NOT NULL,
    plan TEXT NOT NULL,
    summary TEXT NOT NULL
) STRICT;

CREATE INDEX evals_by_skill ON evals (skill, id);

CREATE TABLE eval_runs (
    eval_id INTEGER NOT NULL REFERENCES evals (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    session_id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (eval_id, number)
) STRICT;

CREATE TABLE skill_versions (
    skill TEXT NOT NULL,
    digest TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (skill, digest)
) STRICT;
