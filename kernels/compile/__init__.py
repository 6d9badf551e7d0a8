"""Generate, compile and cache machine code."""
