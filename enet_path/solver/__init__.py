"""The grid, the working set, the least-squares solver, and the walk along the path."""
