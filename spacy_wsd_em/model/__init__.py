"""The mathematics and the saved model. Nothing here knows spaCy."""
