"""What is known of packages and commands, as the files under a method's `models/` say it."""
