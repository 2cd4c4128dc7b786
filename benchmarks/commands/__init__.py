"""Times every command, route and idle service at two sizes, a factor of ten apart."""
