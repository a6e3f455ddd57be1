"""A route whose values pass through a function."""

from collections.abc import Callable
from dataclasses import replace

from ratkern.compute.wide import Wide
from ratkern.kernels.algebra import DerivedPlan
from ratkern.kernels.items import Items
from ratkern.kernels.planner import Route


def mapped(route: Route, function: Callable[[Wide], Wide]) -> Route:
    def bind(items: Items) -> DerivedPlan:
        plan = route.bind(items)
        return DerivedPlan(
            lambda rows, columns: function(plan.tile(rows, columns)),
            lambda: function(plan.diagonal()),
        )

    return replace(route, bind=bind)
