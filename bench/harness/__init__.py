"""What the suites share: running, timing, tables, and stand-ins for a user."""
