"""`r` and `dataset`: the bridge, put together with the model families."""
