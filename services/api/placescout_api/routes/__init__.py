"""The JSON API, one topic a module."""
