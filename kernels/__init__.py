"""The rules and the mathematics: values in, values out."""
