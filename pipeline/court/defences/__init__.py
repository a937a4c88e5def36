"""What follows any protocol, against forged sources and bad seats."""
