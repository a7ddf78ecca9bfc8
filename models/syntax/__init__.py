"""The grammar, the lexicon and thematic fit, estimated from counts."""
