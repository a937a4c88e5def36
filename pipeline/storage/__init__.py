"""The workspace's folder: its database and migrations, sealed records, settings and tunings."""
