ALTER TABLE sessions ADD COLUMN waiting INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN unread INTEGER NOT NULL DEFAULT 0;

-- Skill texts, attachments and the parts of requests, each stored once.
CREATE TABLE contents (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

CREATE TABLE session_contents (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    PRIMARY KEY (session_id, digest)
) STRICT, WITHOUT ROWID;

CREATE INDEX session_contents_by_digest ON session_contents (digest);

CREATE TRIGGER forget_unused_content AFTER DELETE ON session_contents
WHEN NOT EXISTS (SELECT 1 FROM session_contents WHERE digest = old.digest)
BEGIN
    DELETE FROM contents WHERE digest = old.digest;
END;

-- What the person has allowed for the rest of a session.
CREATE TABLE grants (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    scope TEXT NOT NULL,
    PRIMARY KEY (session_id, scope)
) STRICT, WITHOUT ROWID;

-- Gives each message and answer the number by which the index knows it.
CREATE TABLE searchable (
    id INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL
) STRICT;

CREATE INDEX searchable_by_session ON searchable (session_id);

-- Trigrams find parts of words, and words in scripts that have no spaces.
CREATE VIRTUAL TABLE search_index USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram');

INSERT INTO searchable (session_id, seq)
SELECT session_id, seq FROM events WHERE body ->> 'type' IN ('user_message', 'text_done') ORDER BY at;

INSERT INTO search_index (rowid, text)
SELECT id, body ->> 'text' FROM searchable JOIN events USING (session_id, seq);

CREATE TRIGGER index_event AFTER INSERT ON events
WHEN new.body ->> 'type' IN ('user_message', 'text_done')
BEGIN
    INSERT INTO searchable (session_id, seq) VALUES (new.session_id, new.seq);
    INSERT INTO search_index (rowid, text) VALUES ((SELECT max(id) FROM searchable), new.body ->> 'text');
END;

CREATE TRIGGER unindex_event AFTER DELETE ON searchable
BEGIN
    DELETE FROM search_index WHERE rowid = old.id;
END;
