"""The Celery app and one thin module per step."""
