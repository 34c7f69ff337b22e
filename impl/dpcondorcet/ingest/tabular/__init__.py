"""Tables from any container: the header fixes a schema, and rows become ballots."""
