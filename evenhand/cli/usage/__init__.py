"""What each command takes, and which options go together. Only click is imported, so help is quick.

The work is in `evenhand.cli.commands`, of which one module is imported when its command runs.
"""
