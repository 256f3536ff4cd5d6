"""From batches of candidates to their fits. All compiled code is here."""
