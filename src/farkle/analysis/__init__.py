"""Questions about whole games: strategies compared, the policy drawn, the card and the report."""
