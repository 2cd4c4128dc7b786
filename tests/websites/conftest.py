from tests.websites.fixtures import make_town, serve, town

__all__ = ["make_town", "serve", "town"]
