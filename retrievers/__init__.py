"""Finding evidence: hybrid search, sentence selection, pro and contra queries, the progressive loop."""
