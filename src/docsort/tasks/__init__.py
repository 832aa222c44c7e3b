"""The jobs that users ask for: their defaults, and the results that users hold."""
