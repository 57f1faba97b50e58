"""Campaigns and what is known of them."""
