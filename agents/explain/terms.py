"""The trade's words, each explained once for the terminal, MCP and the pages."""

EDGE = "An edge is the return that the agent expects on a bet, by its own view."
CLV = (
    "CLV, closing line value, is the return that a bet could expect if the books' last prices before first pitch were "
    "right. With no skill it is minus the vig, the book's margin."
)
KELLY = "Full Kelly is the stake that grows a bankroll fastest if the agent is right: more on a larger edge."
CONTROL = "A control bets $1 on every game with no skill, to show what luck and the book's margin do alone."
CHALLENGER = "A challenger does not use the shared model. It plays beside the agents, and is not counted among them."
THREE_VIEWS = (
    "The model's chance is the forecast alone. The market's is the books' prices without their margin. "
    "An agent's own view lies between the two, as far toward the model as it trusts it."
)
