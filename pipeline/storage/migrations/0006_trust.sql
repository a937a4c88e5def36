-- high, normal or low. It is the user's word, so it is kept apart from the metadata that a file can set.
ALTER TABLE documents ADD COLUMN trust TEXT NOT NULL DEFAULT 'normal';
CREATE INDEX documents_by_trust ON documents (corpus, trust) WHERE trust != 'normal';

-- So that opening a large corpus, and adding to it, scan nothing.
CREATE INDEX documents_by_id ON documents (corpus, doc_id);
CREATE INDEX documents_by_addition ON documents (corpus, added);
CREATE INDEX documents_by_removal ON documents (corpus, removed) WHERE removed IS NOT NULL;

-- The hash of the live content at generation `versioned`. Derived from `documents`.
ALTER TABLE corpora ADD COLUMN version TEXT;
ALTER TABLE corpora ADD COLUMN versioned INTEGER;
