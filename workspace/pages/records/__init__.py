"""The pages on which records are previewed, published, read and revoked."""
