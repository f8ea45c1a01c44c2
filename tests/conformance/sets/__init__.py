"""One module for each outside set. The runner finds them by itself."""
