"""One module for each thing that an operator can ask of the engine."""
