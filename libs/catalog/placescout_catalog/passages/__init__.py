"""The passages of shops' sites in the read model, found by their words and by their meaning."""
