"""Find or solve tables and run studies, for the commands, the Python API and the server. It prints nothing."""
