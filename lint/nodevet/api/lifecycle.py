"""How a pool's nodes end, and the workloads and controller that have a say in it."""

from nodevet.resolve.compatibility import incompatibility
from nodevet.resolve.controllers import is_set, karpenters_around
from nodevet.resolve.disruption.blockers import DO_NOT_DISRUPT, PodBudget, blockers_of
from nodevet.resolve.disruption.budgets import (
    Budget,
    Reason,
    Timetable,
    reasons_in_use,
    timetable_of,
)
from nodevet.resolve.disruption.cron import passes_the_crd
from nodevet.resolve.disruption.lifetime import HOUR, Origin, drain_deadline_of, lifetime_of
from nodevet.resolve.disruption.windows import WHOLE_WEEK
