"""The record: evidence graph, rulings, Merkle log, signatures and bundles. Needs no model."""
