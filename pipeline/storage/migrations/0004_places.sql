-- NULL unless the document was read from a file. Then a digest of the file, or '' where it is cheap to read again.
ALTER TABLE documents ADD COLUMN file TEXT;
UPDATE documents SET file = ''
WHERE (doc_id = source AND (source LIKE '%.txt' OR source LIKE '%.md' OR source LIKE '%.markdown'))
   OR source LIKE '%.jsonl' OR source LIKE '%.ndjson';

-- A JSON list of the pages, headings, slides and rows of the text, each with the offset at which it starts.
ALTER TABLE documents ADD COLUMN places TEXT NOT NULL DEFAULT '[]';
