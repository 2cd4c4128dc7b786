"""The photo model beside the transformers pipeline, and the service beside the bare model."""
