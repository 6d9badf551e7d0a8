"""The names under `import farkle`, and the checks of their arguments. docs/python.md shows them at work."""
