"""Google Places as a source: survey for free, buy full pages, and keep them fresh."""
