"""The local photo model: SigLIP, converted to ONNX on first use and scored against prompts."""

from placescout_classifier.siglip.loading import load
from placescout_classifier.siglip.model import PhotoModel
from placescout_classifier.siglip.prompts import Prompts
from placescout_common.inference.checkpoint import ModelUnavailable
from placescout_common.inference.files import default_folder

__all__ = ["ModelUnavailable", "PhotoModel", "Prompts", "default_folder", "load"]
