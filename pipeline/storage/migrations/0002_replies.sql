-- Language models' replies as JSON, keyed by a hash of model, settings and prompt, so that none is paid for twice.
CREATE TABLE reply_cache (
    key TEXT PRIMARY KEY,
    reply TEXT NOT NULL
);
