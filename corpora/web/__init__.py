"""Pages from the web: which addresses may be reached, the HTTP client, and how a reply becomes a document."""
