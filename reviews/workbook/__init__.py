"""A reviewer's pairs as an XLSX file, for someone who cannot reach the server, and their votes from it."""
