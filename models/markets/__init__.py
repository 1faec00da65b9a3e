"""What can be bet on, and what the books' prices say of it.

Public names: `declared`, `prices`, `offers.offers`, `close.closes`, `consensus.consensus`, `trust.learned_trust`,
`belief.believe`, `fair.fair_chances`, `books`.
"""
