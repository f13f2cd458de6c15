"""What the expressions of the neutral model stand for, as far as that can be told without running them."""
