"""The trade's words, each explained once for the terminal, MCP and the pages."""

EDGE = "An edge is the return that the agent expects on a bet, by its own view."
CLV = (
    "CLV, closing line value, is the return that a bet could expect if the books' last prices before first pitch were "
    "right. With no skill it is minus the vig, the book's margin."
)
KELLY = "Full Kelly is the stake that grows a bankroll fastest if the agent is right: more on a larger edge."
PROGRESSION = "A progression raises the stake after each losing day, and starts again after a winning one."
RETURN = "Return is profit for each dollar staked, and ± is how far luck alone could have moved it."
LINE_MOVE = "Line move is how far the market's chance went the agent's way after it bet, in percentage points (pt)."
MARKETS = {
    "moneyline": "The moneyline is a bet on who wins.",
    "run_line": "The run line is a bet on who wins once the favourite has given away runs, usually 1.5.",
    "total": "A total is a bet that both clubs' runs will add up to more, or less, than a number.",
}
RUN = "A run is one record of bets: live is played day by day, and a backtest replays past games."
DRAWDOWN = "A drawdown is how far a bankroll fell from its peak."
RECORD = "A record is bets won and lost, and then any that tied and got their stake back."
CONTROL = "A control bets $1 on every game with no skill, to show what luck and the book's margin do alone."
CHALLENGER = (
    "A challenger bets from a forecast of its own, not the one that the agents share. It plays beside them, and is not "
    "counted among them."
)
THREE_VIEWS = (
    "The model's chance is the forecast alone. The market's is the books' prices without their margin. "
    "An agent's own view lies between the two, as far toward the model as it trusts it."
)
