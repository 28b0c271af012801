"""The main screen: every group and task, as it stands now."""
