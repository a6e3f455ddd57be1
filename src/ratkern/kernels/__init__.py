"""The kernels, their algebra, and the planner that picks a route."""
