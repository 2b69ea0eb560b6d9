CREATE TABLE entries (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, json TEXT NOT NULL, crc32 INTEGER NOT NULL);
CREATE TABLE steps (sequence INTEGER, position INTEGER, json TEXT NOT NULL, crc32 INTEGER NOT NULL,
    PRIMARY KEY (sequence, position)) WITHOUT ROWID;
CREATE TABLE contents (sha256 TEXT NOT NULL UNIQUE, last_used INTEGER NOT NULL, length INTEGER NOT NULL, bytes BLOB);
CREATE INDEX contents_by_use ON contents (last_used);
CREATE TABLE totals (file_bytes INTEGER NOT NULL, pruned_until INTEGER);
INSERT INTO totals VALUES (0, NULL);
CREATE TRIGGER file_added AFTER INSERT ON contents WHEN new.bytes IS NULL
    BEGIN UPDATE totals SET file_bytes = file_bytes + new.length; END;
CREATE TRIGGER file_removed AFTER DELETE ON contents WHEN old.bytes IS NULL
    BEGIN UPDATE totals SET file_bytes = file_bytes - old.length; END;
