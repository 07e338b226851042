"""Working agents, composed from the reference solutions."""
