"""Keeps the rows of imported lists, and the places that follow from them."""
