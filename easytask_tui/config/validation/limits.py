"""How much input is accepted."""

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_NESTING = 100
MAX_DEFINITIONS = 2_000_000
MAX_DURATION_DAYS = 3650
MAX_FLOW_DEPENDENCIES = 1_000_000
MAX_CALENDAR_ROWS = 100_000
MAX_ITEMS = 10_000  # of one member in one run


LONGEST_ITEM_IN_POSTGRES = 2000  # bytes. It is part of a name, and an index there has room for 2,700
