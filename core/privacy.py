"""Switches off the usage reports that some libraries send by default."""

import os
import sys


def silence_telemetry() -> None:
    """Call this before OpenVINO, NNCF, ONNX Runtime or the hub client is first imported."""
    # OpenVINO has no switch: it reports on import unless its telemetry package cannot be imported.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
