"""Why a row is in its state."""
