"""Starting and watching evaluations in the browser."""
