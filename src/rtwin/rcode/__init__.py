"""Reading the user's code without running it: R scripts, documents and notebooks."""
