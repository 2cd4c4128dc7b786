"""The pages for people: rendered on the server, with a map and quicker filters as extras."""
