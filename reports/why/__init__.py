"""Where a candidate loses, and why. It is no part of the `Report`, so no record holds it."""
