-- What each settled turn's receipt says of each skill, so that a skill's record needs no scan of the events.
CREATE TABLE skill_uses (
    id INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    -- A fork copies these three, which together tell one turn from another.
    settled_seq INTEGER NOT NULL,
    settled_at INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    message_seq INTEGER NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    used TEXT NOT NULL,
    -- An event by which a link finds this turn and not a retry of it.
    link_seq INTEGER NOT NULL
) STRICT;

CREATE INDEX skill_uses_by_path ON skill_uses (path, settled_at);
CREATE INDEX skill_uses_by_session ON skill_uses (session_id);

CREATE VIEW skill_uses_in_events AS
SELECT
    settled.session_id,
    settled.seq AS settled_seq,
    settled.at AS settled_at,
    started.at AS started_at,
    started.body ->> 'messageSeq' AS message_seq,
    skill.value ->> 'path' AS path,
    skill.value ->> 'digest' AS digest,
    iif(skill.value ->> 'use' = 'unread' AND settled.body ->> '$.receipt.delegated', 'unseen', skill.value ->> 'use') AS used,
    coalesce(
        (SELECT seq FROM events
         WHERE session_id = settled.session_id AND seq > started.seq AND seq < settled.seq
             AND body ->> 'type' <> 'user_message'
         ORDER BY seq LIMIT 1),
        started.body ->> 'messageSeq'
    ) AS link_seq
FROM events AS settled
CROSS JOIN events AS started ON started.session_id = settled.session_id AND started.seq = (
    SELECT seq FROM events
    WHERE session_id = settled.session_id AND seq < settled.seq AND body ->> 'type' = 'turn_started'
    ORDER BY seq DESC LIMIT 1
)
CROSS JOIN json_each(settled.body, '$.receipt.skills') AS skill
WHERE settled.body ->> 'type' = 'turn_settled' AND skill.value ->> 'path' IS NOT NULL;

-- A turn's first row is that of the chat in which it ran.
INSERT INTO skill_uses
SELECT NULL, uses.* FROM skill_uses_in_events AS uses JOIN sessions ON sessions.id = uses.session_id
ORDER BY sessions.created_at;

CREATE TRIGGER note_skill_uses AFTER INSERT ON events
WHEN new.body ->> 'type' = 'turn_settled'
BEGIN
    INSERT INTO skill_uses
    SELECT NULL, * FROM skill_uses_in_events WHERE session_id = new.session_id AND settled_seq = new.seq;
END;
