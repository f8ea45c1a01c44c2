"""Runs outside test sets, which stay outside the checkout. See __main__.py."""
