"""From what was read to jobs: each is a draft, and is checked alone and then against the others."""
