"""One module for each suite. Each has a docstring, which is its title, and `run(bench: Bench) -> None`."""
