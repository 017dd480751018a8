"""The black-box wrapper, the seven models and their fast exact predictors."""
