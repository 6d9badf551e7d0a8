"""Rule presets and ready runs, as YAML."""
