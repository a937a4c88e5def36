"""The rest of a workspace's life: erasing a document, backing up and restoring."""
