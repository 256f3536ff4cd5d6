"""Selection, validation, comparison and prediction."""
