"""Variable selection for clinical outcome models."""
