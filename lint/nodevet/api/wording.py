"""What rules word their messages with."""

from nodevet.core.wording import closest, counted, listed, quoted
