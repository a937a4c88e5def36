-- A JSON list of the text's tables, each as [headings, header, columns, rows], with offsets for the rows and cells.
ALTER TABLE documents ADD COLUMN tables TEXT NOT NULL DEFAULT '[]';
