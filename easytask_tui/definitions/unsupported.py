"""What the format reserves and this version does not do. Each is refused, so that none is ignored unseen."""

NOT_SUPPORTED = "is not supported by this version"

SETTINGS = {"keep"}
FILE_SUFFIXES = {".yaml", ".yml"}
