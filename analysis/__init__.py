"""What is made of results: plots, reports, replications and stimulus designs."""
