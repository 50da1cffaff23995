-- A copy of the attribute, so that the list can show one chat for each job without reading them all.
ALTER TABLE sessions ADD COLUMN job_id INTEGER;
UPDATE sessions SET job_id = attributes ->> 'jobId' WHERE json_valid(attributes) AND instr(attributes, '"jobId"');
CREATE INDEX sessions_by_job ON sessions (kind, job_id, updated_at DESC, id DESC);
