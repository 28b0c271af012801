"""Messages through a broker: Celery carries offers, and Kombu the rest."""
