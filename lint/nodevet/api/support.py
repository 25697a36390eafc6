"""When support ends, and the day on which that is judged."""

from nodevet.resolve.inventory.lifecycle import (
    al2_end,
    al2_last_minor,
    containerd_end,
    kubernetes_support_ended,
    today_of,
)
