"""What a page says of its drawings: their labels, reactions, tables and section, and checks against its text."""
