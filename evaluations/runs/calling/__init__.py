"""Paying for calls: within a cap, never twice, and with each reply stored as it comes."""
