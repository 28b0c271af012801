"""The `N` screen: a form for a new task or group."""
