"""Calls in from campaign tools, and events out to them."""
