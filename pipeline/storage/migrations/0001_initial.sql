-- Texts are never deleted, so a verdict still audits after its source has changed or gone.
CREATE TABLE texts (
    sha256 TEXT PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE corpora (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    embedder TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0
);

-- One row a version. It and its passages are live at generation g when added <= g < removed.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    corpus INTEGER NOT NULL REFERENCES corpora,
    doc_id TEXT NOT NULL,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    metadata TEXT NOT NULL,
    sha256 TEXT NOT NULL REFERENCES texts,
    fingerprint TEXT NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);
CREATE UNIQUE INDEX live_documents ON documents (corpus, doc_id) WHERE removed IS NULL;

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    vector TEXT NOT NULL REFERENCES vectors
);
CREATE INDEX passages_by_document ON passages (document);

-- Keyed by a hash of embedder and text; little-endian float32.
CREATE TABLE vectors (
    key TEXT PRIMARY KEY,
    vector BLOB NOT NULL
);

-- The append-only log. `checkpoint` is the signed note for the tree that ends with this leaf.
CREATE TABLE log (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    leaf TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    signer TEXT NOT NULL
);

-- Hashes of the log's complete subtrees: leaves [start, start + size), size a power of two.
CREATE TABLE log_subtrees (
    start INTEGER NOT NULL,
    size INTEGER NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (start, size)
) WITHOUT ROWID;

CREATE TABLE entries (
    position INTEGER NOT NULL REFERENCES log,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (position, number)
);

-- Written in the same transaction as the seal, which is what lets a batch resume.
CREATE TABLE verdict_cache (
    key TEXT PRIMARY KEY,
    verdict_id TEXT NOT NULL REFERENCES log (id)
) WITHOUT ROWID;

-- Model outputs, keyed by a hash of model, revision, adapter, precision and input; little-endian float32.
CREATE TABLE score_cache (
    key BLOB PRIMARY KEY,
    scores BLOB NOT NULL
);
