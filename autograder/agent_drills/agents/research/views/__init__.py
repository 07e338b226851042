"""A stored run, prepared for the terminal and the notebook to show."""
