"""From the files of a workspace to plain values that know their lines."""
