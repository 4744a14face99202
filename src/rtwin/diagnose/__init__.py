"""Why two things differ: hints, proposals, reruns of R and the trace. None of them makes a verdict."""
