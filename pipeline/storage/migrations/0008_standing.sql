-- An act of the workspace, such as an erasure, is a leaf with one entry. Canonical JSON puts its `act` first.
CREATE INDEX acts ON entries (json_extract(body, '$.act'), json_extract(body, '$.of'))
WHERE number = 0 AND body GLOB '{"act":*' AND json_valid(body);

-- An older verdict's seal and entries, compressed with a dictionary. It has no rows in `entries`, and its `leaf` in
-- `log` is the seal's hash.
CREATE TABLE packed (
    position INTEGER PRIMARY KEY,
    format INTEGER NOT NULL,
    dictionary TEXT NOT NULL,
    data BLOB NOT NULL
);
CREATE TABLE pack_dictionaries (name TEXT PRIMARY KEY, data BLOB NOT NULL);

-- One row: how many leaves have been looked at for packing.
CREATE TABLE packing (leaves INTEGER NOT NULL);
INSERT INTO packing VALUES (0);

CREATE INDEX verdict_cache_by_id ON verdict_cache (verdict_id);

-- The rest is derived from the log, like `docket`, and is made again when `docketed` is 0.
UPDATE docketed SET leaves = 0;

-- A claim's standing answer. `position` is its current verdict's, which became current at leaf `since`. `ruling` is
-- the position of the last human ruling on the claim. In the queue, `rank` 0 comes before 1.
CREATE TABLE claims (
    matter TEXT NOT NULL UNIQUE,
    position INTEGER PRIMARY KEY,
    since INTEGER NOT NULL,
    ruling INTEGER,
    standing TEXT NOT NULL,
    confidence REAL NOT NULL,
    flags TEXT NOT NULL,
    waiting INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    out_of_date INTEGER NOT NULL
);
CREATE INDEX claims_by_age ON claims (since);
CREATE INDEX claims_by_answer ON claims (standing, out_of_date, flags);
CREATE INDEX claims_in_the_queue ON claims (rank, confidence) WHERE waiting;

-- The documents that each current verdict read. `state` is a hash of what it saw of one.
CREATE TABLE claim_sources (
    position INTEGER NOT NULL,
    corpus TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    state INTEGER NOT NULL,
    PRIMARY KEY (position, corpus, doc_id)
) WITHOUT ROWID;
CREATE INDEX claim_sources_by_document ON claim_sources (corpus, doc_id);

-- The generation of each corpus that `out_of_date` is true of.
CREATE TABLE docketed_corpora (corpus INTEGER PRIMARY KEY, generation INTEGER NOT NULL);

ALTER TABLE batches ADD COLUMN cancelled INTEGER NOT NULL DEFAULT 0;
