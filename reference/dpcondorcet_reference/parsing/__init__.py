"""JSON documents to the model's exact values. Only the form of the input is checked here."""
