"""A run as a Gantt chart."""
