"""Which tools a repository has, with their bodies and their claims."""
