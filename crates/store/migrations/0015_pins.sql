-- A copy of the attribute, so that the list finds the pinned chats however old they are.
ALTER TABLE sessions ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
CREATE INDEX pinned_sessions ON sessions (pinned) WHERE pinned;
