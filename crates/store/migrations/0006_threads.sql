-- The conversation that another agent's program keeps for a session. A fork does not copy it.
CREATE TABLE threads (
    session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    agent_id TEXT NOT NULL,
    working_dir TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    through_turn_seq INTEGER NOT NULL
) STRICT;
