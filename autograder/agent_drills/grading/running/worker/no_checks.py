"""The file of checks for a job that runs a learner's own tests. It has none to copy from."""
