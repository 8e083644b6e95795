"""Pixels and references in, frozen results out."""

from ..core.privacy import silence_telemetry

silence_telemetry()
