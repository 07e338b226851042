"""Three working agents, made of the references or of a learner's answers."""
