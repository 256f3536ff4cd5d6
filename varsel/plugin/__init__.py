"""The hooks, the contracts that plugins meet, and the registry that finds them."""
