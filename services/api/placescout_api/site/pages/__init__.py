"""The routes of the site, one page or group of forms a module."""
