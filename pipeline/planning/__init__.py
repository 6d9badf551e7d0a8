"""Work out a run's sizes, disk, memory and time before it starts."""
