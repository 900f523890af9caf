"""The project as a notebook or a script uses it: `open_project`, its filters, and how its results are shown."""
