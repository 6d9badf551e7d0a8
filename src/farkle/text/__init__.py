"""Put rules, moves and events into words, and read what people type."""
