"""What the agents show. A view is a list of `blocks`, which `text` or `html` renders."""
