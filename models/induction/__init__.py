"""From dependency trees to counts of rules, frames and role fillers."""
