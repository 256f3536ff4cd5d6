"""Plain data: settings, formulas, rules and the result."""
