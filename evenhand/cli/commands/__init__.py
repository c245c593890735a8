"""What each command does. `evenhand.cli.usage` has its options and its help."""
