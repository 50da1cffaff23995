-- Grants are now listed, so each says what it covers.
ALTER TABLE grants ADD COLUMN covers TEXT NOT NULL DEFAULT '';

-- A command with no sandbox always asks.
DELETE FROM grants WHERE scope GLOB 'unconfined-commands:*';

UPDATE grants SET covers = CASE
    WHEN scope GLOB 'files:*' THEN 'all file changes'
    WHEN scope GLOB 'commands:*' THEN 'all sandboxed commands'
    WHEN scope GLOB 'folder:*' THEN 'applets to open ' || substr(scope, 8)
    WHEN scope GLOB 'mcp:*' THEN 'the MCP tool ' || substr(scope, 5)
    WHEN scope GLOB 'panel:*' THEN 'changes to the panel ' || substr(scope, 7)
    ELSE scope
END;

-- What the person has allowed for every session that works in a folder.
CREATE TABLE rules (scope TEXT PRIMARY KEY, covers TEXT NOT NULL, folder TEXT NOT NULL) STRICT, WITHOUT ROWID;
