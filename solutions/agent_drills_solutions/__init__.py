"""The reference solutions, one module for each challenge."""
