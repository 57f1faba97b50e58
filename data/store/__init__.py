"""The SQL store. Every query of a brand's data takes the brand."""
