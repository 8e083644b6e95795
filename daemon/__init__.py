"""Watcher, dispatcher, supervision and metrics."""
