-- A draft that was handed to the desk: its file, and the text that its findings' offsets are into.
CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    corpus TEXT NOT NULL,
    created TEXT NOT NULL,
    total INTEGER NOT NULL,
    failure TEXT,
    text TEXT NOT NULL,
    content BLOB NOT NULL
);

-- JSON. What a verdict says is not copied here, but read from its record.
CREATE TABLE draft_findings (
    draft TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
    number INTEGER NOT NULL,
    finding TEXT NOT NULL,
    PRIMARY KEY (draft, number)
) WITHOUT ROWID;

-- A PDF that was uploaded, and so has no file elsewhere, by the digest of its text. It goes when that text does.
CREATE TABLE originals (
    sha256 TEXT PRIMARY KEY,
    content BLOB NOT NULL
);
CREATE TRIGGER originals_go_with_their_text AFTER DELETE ON texts
BEGIN
    DELETE FROM originals WHERE sha256 = old.sha256;
END;
