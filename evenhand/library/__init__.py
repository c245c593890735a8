"""What runs in the user's process. It imports no app and no Django, and owns no rule.

It calls the user's functions, and asks a child process (`evenhand.bridge`) or a server for all the rest.
"""
