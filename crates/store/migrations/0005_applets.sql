-- The slugs of the applets that were there at the session's first turn, as a JSON array.
ALTER TABLE sessions ADD COLUMN applets TEXT;
