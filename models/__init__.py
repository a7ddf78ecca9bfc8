"""What is believed: networks, grammars, lexicons and generative models."""
