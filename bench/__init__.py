"""Measures ingrain beside other tools. Run `python3 -m bench --help` at the top of the checkout."""
