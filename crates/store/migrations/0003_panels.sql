-- Custom panels that were registered over REST.
CREATE TABLE panel_manifests (panel_id TEXT PRIMARY KEY, manifest TEXT NOT NULL) STRICT;

-- The highest id is the last one opened.
CREATE TABLE recent_items (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    href TEXT NOT NULL UNIQUE
) STRICT;

-- Sessions refer to lists, and chats to tasks, by number, so no number is used twice.
CREATE TABLE link_lists (id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL) STRICT;

INSERT INTO link_lists VALUES (1, 'Quick Links');

CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    list_id INTEGER NOT NULL REFERENCES link_lists (id) ON DELETE CASCADE,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    UNIQUE (list_id, url)
) STRICT;

CREATE TABLE tasks (number INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, board_column TEXT NOT NULL) STRICT;
