ALTER TABLE entries ADD COLUMN time INTEGER;
ALTER TABLE entries ADD COLUMN session TEXT;
UPDATE entries SET time = json ->> 'time' WHERE json_valid(json);
CREATE INDEX entries_by_time ON entries (time);
CREATE INDEX entries_by_session ON entries (session) WHERE session IS NOT NULL;

ALTER TABLE contents ADD COLUMN is_chunked INTEGER NOT NULL DEFAULT false;
-- The bytes are in a table of their own, so that counting a use rewrites few pages.
CREATE TABLE chunks (id INTEGER PRIMARY KEY, sha256 BLOB NOT NULL UNIQUE, uses INTEGER NOT NULL);
CREATE TABLE chunk_bytes (id INTEGER PRIMARY KEY, deflated BLOB NOT NULL);

ALTER TABLE totals ADD COLUMN marked_until INTEGER;
ALTER TABLE totals ADD COLUMN marked_at INTEGER;
