"""What a fit shows, in words and figures."""
