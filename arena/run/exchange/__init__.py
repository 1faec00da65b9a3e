"""The exchange, where agents that disagree bet each other with no vig. Its bets are the run `exchange`.

Public names: `members.post_order`, `house.post_house_orders`, `orders.withdraw`, `orders.listed`,
`orders.open_exchange`, `orders.close_exchange`.
"""
