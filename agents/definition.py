"""An agent: how it selects, how it sizes, and its caps. One flat table, so a grid can vary any of it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from agents.conditions import MAX_LENGTH
from agents.engine.bankroll import STARTING_BANKROLL_CENTS
from agents.engine.columns import check_condition
from models.forecaster import HOUSE, module_of
from models.markets.declared import GAME_LINES, MARKETS

ONE_LINE = r"^[^\x00-\x1f\x7f-\x9f]*$"

Market: Any = Literal[*MARKETS]
Window = Literal["morning", "late", "anticipate", "any"]
Sides = Literal["any", "favourites", "underdogs", "home", "away", "over", "under"]
Sizing = Literal["flat", "share", "kelly", "progression"]

# The fields that each sizing rule reads.
SIZING_FIELDS: dict[str, tuple[str, ...]] = {
    "flat": ("stake",),
    "share": ("share",),
    "kelly": ("kelly",),
    "progression": ("stake", "step", "max_steps"),
}


class Contradiction(ValueError):
    """Fields that are each in range but can't hold together."""


class Agent(BaseModel):
    """Each field's description is its entry in the manual."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$", description="Its name in the log.")
    nickname: str = Field(default="", max_length=60, pattern=ONE_LINE, description="What people call it.")
    style: str = Field(default="", max_length=200, pattern=ONE_LINE, description="Its style, in one line.")

    market: Market = Field(default="moneyline", description="The one market that it plays.")
    window: Window = Field(
        default="morning",
        description="When it decides; `anticipate` chooses game by game, and `any` takes the first price good enough.",
    )
    shopping: bool = Field(default=False, description="Take the best price at any book.")
    forecaster: str = Field(
        default=HOUSE,
        coerce_numbers_to_str=True,
        description="The model whose probabilities it uses. `house` is the shared one.",
    )
    trust: Annotated[float, Field(ge=0, le=1)] | Literal["learned"] = Field(
        default=0.5, description="The model's weight against the market's, 0 to 1, or `learned` from past seasons."
    )
    min_edge: float = Field(default=0.02, ge=-1, le=1, description="The least expected return that it bets on.")
    sides: Sides = Field(default="any", description="The kind of side that it backs.")
    min_price: float = Field(default=1.0, ge=1, le=50, description="The shortest price that it takes, decimal.")
    max_price: float = Field(default=50.0, ge=1, le=50, description="The longest price that it takes, decimal.")
    filter: str = Field(default="", max_length=MAX_LENGTH, description="A condition that a bet must meet.")
    picks_per_day: int = Field(default=30, ge=1, le=30, description="The most picks in a day.")
    needs_starters: bool = Field(default=True, description="Skip a game whose starters are not both announced.")
    memory: bool = Field(default=False, description="Heed recall and lessons.")

    sizing: Sizing = Field(default="flat", description="How it stakes.")
    stake: float = Field(default=10.0, ge=1, le=1000, description="Dollars: a flat stake, or a progression's first.")
    share: float = Field(default=0.01, gt=0, le=1, description="For `share`: the part of the bankroll on each bet.")
    kelly: float = Field(default=0.25, gt=0, le=1, description="For `kelly`: the fraction of the full Kelly stake.")
    step: float = Field(default=1.5, ge=1, le=4, description="For `progression`: the multiple after a losing day.")
    max_steps: int = Field(default=3, ge=0, le=10, description="For `progression`: the most steps up.")

    stake_cap: float = Field(default=0.05, gt=0, le=1, description="The most on one bet, as a share of the bankroll.")
    daily_cap: float = Field(default=0.2, gt=0, le=1, description="The most in one day, as a share of the bankroll.")
    max_edge: float = Field(default=0.25, gt=0, le=1, description="A larger edge is refused as too good to be true.")

    strategy: str | None = Field(
        default=None,
        pattern=r"^[\w.-]+(:\w+)?$",
        max_length=200,
        description="Your own function, as `module:function` or an entry point's name.",
    )
    outside: bool = Field(default=False, description="Its picks are submitted from outside, over MCP.")
    challenger: bool = Field(default=False, description="It plays beside the roster, and only where it has prices.")
    control: Literal["random", "favourite", "home"] | None = Field(default=None, description="Which control it is.")

    @classmethod
    def as_stored(cls, definition: Mapping[str, Any]) -> Self:
        """A definition that was checked when it was stored, and that today's checks have no say over.

        A field that was added since is at its default, and one that is gone is passed over.
        """
        return cls.model_construct(**{name: definition[name] for name in cls.model_fields if name in definition})

    @property
    def is_control(self) -> bool:
        return self.control is not None

    @property
    def names_its_picks(self) -> bool:
        """Its sides come from somewhere other than the edge, so no threshold applies."""
        return self.is_control or self.outside or self.strategy is not None

    @property
    def has_own_turns(self) -> bool:
        """It decides at the looks at its own market's prices, and not at the game's two turns."""
        return self.window == "any" or self.market not in GAME_LINES

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_one(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is not bool:
            raise ValueError("it is not a switch, so it can't be true or false")
        return value

    @field_validator("forecaster")
    @classmethod
    def _declared(cls, name: str) -> str:
        module_of(name)
        return name

    @field_validator("filter")
    @classmethod
    def _readable(cls, text: str) -> str:
        check_condition(text, with_features=True)
        return text.strip()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if problem := contradiction(self):
            raise Contradiction(problem)
        return self


def contradiction(agent: Agent) -> str | None:
    """Why the agent could never bet as written, starting with the field to change."""
    first_share = {"share": agent.share, "kelly": 0}.get(agent.sizing, agent.stake * 100 / STARTING_BANKROLL_CENTS)
    sized_by, market = SIZING_FIELDS[agent.sizing][0], MARKETS[agent.market]
    if agent.sides not in ("any", *market.sides, *(() if market.is_over_under else ("favourites", "underdogs"))):
        return f"sides: {agent.sides!r} is not a side of the {agent.market} market"
    try:
        check_condition(agent.filter, agent.market, with_features=True)
    except ValueError as error:
        return f"filter: {error}"
    if agent.window == "anticipate" and (agent.market != "moneyline" or agent.names_its_picks):
        return "window: 'anticipate' is for moneyline agents that pick by edge; choose 'morning' or 'late'"
    if agent.window == "any" and agent.names_its_picks:
        return "window: 'any' is for agents that pick by edge; choose 'morning' or 'late'"
    if agent.min_price > agent.max_price:
        return f"min_price: {agent.min_price:g} is over max_price, {agent.max_price:g}"
    if agent.min_edge > agent.max_edge:
        return f"min_edge: {agent.min_edge:g} is over max_edge, {agent.max_edge:g}. An edge of 2% is written 0.02"
    for cap in ("stake_cap", "daily_cap"):
        if first_share > getattr(agent, cap) + 1e-12:
            return f"{sized_by}: one bet would be over {cap}, {getattr(agent, cap):g} of the bankroll. Raise {cap}"
    if agent.is_control + agent.outside + (agent.strategy is not None) > 1:
        return "strategy: an agent has at most one of strategy, outside and control"
    return None
