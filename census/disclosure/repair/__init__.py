"""Finding out that the stores disagree or are damaged, and the ways back."""
