-- The store now indexes events and removes unused content itself. `unindex_event` stays, since it only keeps the
-- full-text index in step with its table.
DROP TRIGGER forget_unused_content;
DROP TRIGGER index_event;
DROP TRIGGER index_kept_replay;
DROP TRIGGER note_skill_uses;
DROP TRIGGER note_kept_replay;
DROP VIEW skill_uses_in_events;

-- A session's kind: blank, chat or replay.
ALTER TABLE sessions ADD COLUMN kind TEXT NOT NULL DEFAULT 'chat';
UPDATE sessions SET kind = iif(replay_of IS NULL, 'blank', 'replay') WHERE blank OR replay_of IS NOT NULL;
DROP INDEX sessions_by_activity;
ALTER TABLE sessions DROP COLUMN blank;
CREATE INDEX sessions_by_activity ON sessions (kind, updated_at DESC);

-- A turn's kind, which version 0.1.0 left to be inferred.
UPDATE events AS started SET body = json_set(body, '$.kind', CASE
    -- The turn's receipt is in its end or, after a crash, in the session's checkpoint.
    WHEN coalesce(
        (SELECT body FROM events
         WHERE session_id = started.session_id AND seq > started.seq AND body ->> 'type' = 'turn_settled'
         ORDER BY seq LIMIT 1),
        (SELECT checkpoint FROM sessions WHERE id = started.session_id)
    ) ->> '$.receipt.delegated' THEN 'program'
    WHEN body ->> 'model' = 'external' THEN 'external'
    -- A turn that failed before it had a model has no name either, but it has no call.
    WHEN body ->> 'model' = '' AND (
        SELECT body ->> 'type' FROM events WHERE session_id = started.session_id AND seq = started.seq + 1
    ) = 'tool_call' THEN 'command'
    ELSE 'model'
END)
WHERE body ->> 'type' = 'turn_started';

-- A result's status. Version 0.1.0 knew an interrupted call by these sentences.
UPDATE events SET body = json_set(body, '$.status', CASE
    WHEN body ->> 'ok' THEN 'completed'
    WHEN body ->> 'result' IN (
        'The turn was stopped before this call finished.',
        'The call was interrupted, and was not run again.',
        'The turn ended before this call had a result.'
    ) THEN 'interrupted'
    ELSE 'failed'
END)
WHERE body ->> 'type' = 'tool_result';
