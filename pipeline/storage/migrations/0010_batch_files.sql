-- The file that a batch came from, to give back with its verdicts, and the columns that it was read by.
CREATE TABLE batch_files (
    batch TEXT PRIMARY KEY REFERENCES batches ON DELETE CASCADE,
    claim_column TEXT,
    context_column TEXT NOT NULL,
    sources_column TEXT NOT NULL,
    content BLOB NOT NULL
);
