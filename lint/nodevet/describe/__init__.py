"""Commands that describe nodes instead of judging them."""
