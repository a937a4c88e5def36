"""One claim on trial: premises, seats, challenges and the debate."""
