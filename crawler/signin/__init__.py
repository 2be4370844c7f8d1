"""Credentials, cookies, the login form, and sessions that end."""
