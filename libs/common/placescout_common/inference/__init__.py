"""What the photo model and the text model share: download, conversion to ONNX, and running."""
