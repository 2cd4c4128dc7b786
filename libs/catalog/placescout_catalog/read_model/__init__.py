"""A local SQLite file that follows the store and answers every question. It can be deleted."""
