"""Training of the stamp networks: `python -m folioline.models.stamps.training --help`."""
