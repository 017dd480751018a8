"""Changes that the model confirms, under the user's constraints."""
