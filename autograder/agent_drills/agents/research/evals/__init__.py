"""`drills research eval`: the cases, and holding their results against the gates."""
