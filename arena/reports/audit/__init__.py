"""Checks that work the numbers out again by another route.

Public names: `regrade.audit_log`, `prices.audit_prices`, `decision_rounds.audit_days`, `lookahead.audit_lookahead`.
"""
