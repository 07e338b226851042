"""What the nodes of the research graph do: plan, work on a step, report and publish."""
