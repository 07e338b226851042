"""How a job and its events pass between processes.

A job has an empty scratch folder, and a file beside it. That begins with the pickled job, and the
worker appends a line of JSON for each event. A file, unlike a pipe, wakes nobody for each line,
and works the same on every system. A worker that is told to end adds `["stuck", failure]`.
"""

SUFFIX = ".job"
CANNOT_REPORT = 174
"""The exit status of a worker that could not write an event, as on a full disk."""
