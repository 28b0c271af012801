"""The actions that write the files: edit, build a dependency, and create."""
