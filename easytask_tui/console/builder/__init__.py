"""The `b` screen: the dependency builder."""
