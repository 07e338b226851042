"""What a research home keeps: runs, their audit and trace, and memory between runs."""
