-- The tables of runs.sqlite, as in format 1. Times are UTC, in ISO 8601. LangGraph adds its own two tables.
BEGIN;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    started TEXT NOT NULL,
    question TEXT NOT NULL,
    settings TEXT NOT NULL, -- JSON
    status TEXT NOT NULL DEFAULT 'running',
    error TEXT,
    request TEXT, -- JSON: what the approver is shown
    tokens INTEGER NOT NULL DEFAULT 0,
    cost_cents REAL DEFAULT 0, -- NULL once any call had no price
    approved INTEGER, -- NULL until someone decides
    decided_by TEXT,
    decided_at TEXT,
    published INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE audit (
    run TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX audit_by_run ON audit (run);

CREATE TABLE spans (
    run TEXT NOT NULL,
    id TEXT NOT NULL,
    parent TEXT,
    name TEXT NOT NULL,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    attributes TEXT NOT NULL, -- JSON
    error TEXT
);
CREATE INDEX spans_by_run ON spans (run);

CREATE TABLE memories (
    kind TEXT NOT NULL, -- fact, episode or lesson
    scope TEXT NOT NULL, -- empty for a lesson, which every scope sees
    text TEXT NOT NULL,
    PRIMARY KEY (kind, scope, text)
);

PRAGMA user_version = 1;
COMMIT;
