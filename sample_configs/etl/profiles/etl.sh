# Sourced before each command of the group.
DATA=work
mkdir -p "$DATA"
