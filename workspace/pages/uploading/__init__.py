"""Bringing a file in through the browser."""
