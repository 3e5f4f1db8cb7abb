"""What several rules share: working out what was meant, wording it, and mending it. Only rules import it."""
