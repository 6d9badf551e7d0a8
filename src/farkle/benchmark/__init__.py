"""Time whole commands beside a fixed piece of work, so that figures carry between machines."""
