-- A person's ruling is a leaf of the log with one entry. Canonical JSON puts its `action` first.
CREATE INDEX reviews ON entries (json_extract(body, '$.of'))
WHERE number = 0 AND body GLOB '{"action":*' AND json_valid(body);

-- A line for each claim's verdict, to list and queue them by. Derived from `entries`.
-- `matter` is a hash of the claim and where it was looked for, and `outcome` of the verdict and the sources cited.
CREATE TABLE docket (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    matter TEXT NOT NULL,
    outcome TEXT NOT NULL,
    corpus TEXT,
    version TEXT,
    claim TEXT NOT NULL,
    verdict TEXT NOT NULL,
    confidence REAL NOT NULL,
    flags TEXT NOT NULL,
    doubtful INTEGER NOT NULL
);
CREATE INDEX docket_by_matter ON docket (matter, position);

-- One row: how many leaves `docket` covers. Set it to 0 to have them listed again.
CREATE TABLE docketed (leaves INTEGER NOT NULL);
INSERT INTO docketed VALUES (0);

-- The last generation at which a verdict was heard on each version, so that `recheck` can tell what is new.
CREATE TABLE heard_versions (
    corpus TEXT NOT NULL,
    version TEXT NOT NULL,
    generation INTEGER NOT NULL,
    PRIMARY KEY (corpus, version)
) WITHOUT ROWID;

-- The server's jobs. `given` is a row as JSON, and it is finished once it has a `verdict_id` or an `error`.
CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    corpus TEXT NOT NULL,
    effort TEXT,
    created TEXT NOT NULL,
    failure TEXT
);
CREATE TABLE batch_rows (
    batch TEXT NOT NULL REFERENCES batches,
    number INTEGER NOT NULL,
    row_id TEXT NOT NULL,
    claim TEXT NOT NULL,
    given TEXT NOT NULL,
    verdict_id TEXT,
    error TEXT,
    PRIMARY KEY (batch, number)
);
