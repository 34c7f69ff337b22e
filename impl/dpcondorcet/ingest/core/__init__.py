"""What all readers share: options, candidates, ballot batches and text."""
