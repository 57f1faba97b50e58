"""The improve pipeline and the models that it runs."""
