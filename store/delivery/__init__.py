"""What has been delivered, and the webhooks that are still to be sent."""
