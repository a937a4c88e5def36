-- Which verdicts hold a sentence, by the first eight bytes of its hash. Derived from `entries`.
CREATE TABLE sentences (
    hash INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (hash, position)
) WITHOUT ROWID;

-- One row: how many verdicts `sentences` covers. Set it to 0 to have them indexed again.
CREATE TABLE sentences_indexed (verdicts INTEGER NOT NULL);
INSERT INTO sentences_indexed VALUES (0);
