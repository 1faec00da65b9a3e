"""The exchange's checks. Each query lists what is wrong, and never shows a limit."""

FILLED = """
    WITH filled AS (
        SELECT order_id, other_order, limit_price, o.stake_cents AS order_cents, l.*
        FROM exchange_fills f JOIN exchange_orders o USING (order_id)
        JOIN ledger l ON (l.run, l.game_id, l.agent, l.bet_number) = ('exchange', o.game_id, o.agent, f.bet_number)
            AND l.subject IS NOT DISTINCT FROM o.subject)"""
BET = "concat_ws(' ', one.agent, one.game_id, one.subject, 'bet', one.bet_number)"

EXCHANGE_CHECKS = {
    "The exchange's profits add up to zero": f"""{FILLED}
        SELECT format('%s adds up to %s cents', game_id, sum(profit_cents)) FROM ledger WHERE run = 'exchange'
        GROUP BY game_id HAVING sum(profit_cents) <> 0
        UNION ALL
        SELECT format('%s has no opposite bet that lost what it won', {BET})
        FROM ledger one
        LEFT JOIN filled f ON (f.game_id, f.agent, f.bet_number) = (one.game_id, one.agent, one.bet_number)
            AND f.subject IS NOT DISTINCT FROM one.subject
        LEFT JOIN filled other ON (other.order_id, other.other_order) = (f.other_order, f.order_id)
        WHERE one.run = 'exchange' AND (
            other.side <> one.side AND other.agent <> one.agent
            AND round(one.stake_cents * (one.price::numeric - 1)) = other.stake_cents
            AND one.profit_cents IS NOT DISTINCT FROM -other.profit_cents) IS NOT TRUE""",
    "Each matched bet kept to its order": f"""{FILLED}
        SELECT format('%s is past its limit or its stake', {BET})
        FROM (SELECT *, sum(stake_cents) OVER (PARTITION BY order_id) AS all_cents FROM filled) one
        WHERE price <= limit_price OR all_cents > order_cents""",
}
