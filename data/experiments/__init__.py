"""Planning a subject test, sharing out its recipients, and reading its results."""
