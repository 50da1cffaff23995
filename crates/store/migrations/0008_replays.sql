-- Set while a session is only a replay of one of that session's turns: hidden, and unable to write.
ALTER TABLE sessions ADD COLUMN replay_of TEXT REFERENCES sessions (id) ON DELETE CASCADE;

CREATE INDEX sessions_by_source ON sessions (replay_of) WHERE replay_of IS NOT NULL;

-- A replay is indexed only if it is kept, which spares each run the indexing of its whole history.
DROP TRIGGER index_event;

CREATE TRIGGER index_event AFTER INSERT ON events
WHEN (SELECT replay_of IS NULL FROM sessions WHERE id = new.session_id)
    AND new.body ->> 'type' IN ('user_message', 'text_done')
BEGIN
    INSERT INTO searchable (session_id, seq) VALUES (new.session_id, new.seq);
    INSERT INTO search_index (rowid, text) VALUES ((SELECT max(id) FROM searchable), new.body ->> 'text');
END;

CREATE TRIGGER index_kept_replay AFTER UPDATE OF replay_of ON sessions
WHEN old.replay_of IS NOT NULL AND new.replay_of IS NULL
BEGIN
    INSERT INTO searchable (session_id, seq)
    SELECT session_id, seq FROM events
    WHERE session_id = new.id AND body ->> 'type' IN ('user_message', 'text_done') ORDER BY seq;

    INSERT INTO search_index (rowid, text)
    SELECT id, body ->> 'text' FROM searchable JOIN events USING (session_id, seq) WHERE session_id = new.id;
END;

-- Nor does a replay count in a skill's record until it is kept.
DROP TRIGGER note_skill_uses;

CREATE TRIGGER note_skill_uses AFTER INSERT ON events
WHEN (SELECT replay_of IS NULL FROM sessions WHERE id = new.session_id) AND new.body ->> 'type' = 'turn_settled'
BEGIN
    INSERT INTO skill_uses
    SELECT NULL, * FROM skill_uses_in_events WHERE session_id = new.session_id AND settled_seq = new.seq;
END;

CREATE TRIGGER note_kept_replay AFTER UPDATE OF replay_of ON sessions
WHEN old.replay_of IS NOT NULL AND new.replay_of IS NULL
BEGIN
    INSERT INTO skill_uses SELECT NULL, * FROM skill_uses_in_events WHERE session_id = new.id;
END;
