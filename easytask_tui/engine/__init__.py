"""The rules. An input and the time go in; changes and instructions come out."""
