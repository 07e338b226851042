"""The record of a learner's practice, and what is worked out from it: times, states and reviews."""
