"""Settings, errors, result types and image decoding: what every other package builds on."""
