-- Format 1 of an assignment's store. A digest is a SHA-256, in hex.

-- Students' files, rosters and results. What is the same is here once.
CREATE TABLE contents (digest TEXT PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE downloads (
    number INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL UNIQUE,   -- equal for the same download, given again
    name TEXT NOT NULL,                 -- its path, as it was given
    added TEXT NOT NULL,                -- the day
    withdrawn INTEGER NOT NULL,
    listing TEXT NOT NULL               -- JSON: whose each file is, and its digest
);

-- A row for each download that a roster came with, or one with NULL if it came alone.
CREATE TABLE rosters (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES contents,
    download TEXT REFERENCES downloads (fingerprint),
    withdrawn INTEGER NOT NULL DEFAULT 0
);

-- What one student's files in one download came to, when they were last graded.
CREATE TABLE readings (
    files TEXT PRIMARY KEY,             -- a digest of their paths and contents
    stamp TEXT NOT NULL,                -- of the checks and the grader; empty if the machine failed
    reading TEXT NOT NULL               -- JSON
);

CREATE TABLE results (
    answer TEXT PRIMARY KEY,            -- a digest of the code, the checks and the grader
    result TEXT NOT NULL REFERENCES contents
);

-- JSON: the options of the last run, the files that it wrote, and grades from an earlier format.
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);

PRAGMA user_version = 1;
