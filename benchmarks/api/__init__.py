"""Times the API and the exports, beside Datasette."""
