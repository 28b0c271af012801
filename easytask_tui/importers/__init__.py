"""From other schedulers' files to definitions, with a report of what did not carry over."""
