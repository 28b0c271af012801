"""The model in words: reasons, rows, why and remedies."""
