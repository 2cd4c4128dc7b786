"""Azure AI Vision as the model: its tags are weighed by their confidence."""

from placescout_classifier.vision.client import VisionAccess, VisionModel
from placescout_classifier.vision.usage import open_usage

__all__ = ["VisionAccess", "VisionModel", "open_usage"]
