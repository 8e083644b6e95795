"""The folioline command."""
