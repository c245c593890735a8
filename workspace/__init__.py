"""Jobs that span apps, for every door, and in `pages` the team's pages."""
