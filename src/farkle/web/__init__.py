"""The server: the page, and the JSON API."""
