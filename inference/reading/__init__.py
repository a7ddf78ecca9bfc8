"""Reading word by word: tracked verbs, the networks' evidence and their posteriors."""
