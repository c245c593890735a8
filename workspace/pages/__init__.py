"""The team's pages. Nothing but the root URLs imports them."""
