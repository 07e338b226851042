"""What an assignment keeps: its hand-ins, their results, and the files that show them."""
