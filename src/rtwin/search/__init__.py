"""What a run of R did not reach, and the search for inputs on which a port differs."""
