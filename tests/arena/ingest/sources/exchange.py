"""Kalshi on a loopback `Service`, in its recorded shapes."""

from datetime import datetime


def contract(ticker, bid=0.0, ask=1.0, *, strike=None, title="", sizes=(300, 1000), status="active"):
    prices = {"yes_bid_dollars": f"{bid:.4f}", "yes_ask_dollars": f"{ask:.4f}"}
    depth = {"yes_bid_size_fp": f"{sizes[0]:.2f}", "yes_ask_size_fp": f"{sizes[1]:.2f}"}
    named = {"ticker": ticker, "event_ticker": "-".join(ticker.split("-")[:2]), "yes_sub_title": title}
    return named | prices | depth | {"status": status} | ({"floor_strike": strike} if strike else {})


def list_open(service, *contracts, fee=0.5):
    """One event to a page."""

    def events(request):
        assert (request.query["status"], request.query["with_nested_markets"]) == ("open", "true")
        its = [it for it in contracts if it["ticker"].startswith(request.query["series_ticker"] + "-")]
        names, page = sorted({it["event_ticker"] for it in its}), int(request.query.get("cursor", 0))
        listed = [{"event_ticker": n, "markets": [it for it in its if it["event_ticker"] == n]} for n in names]
        return {"events": listed[page : page + 1], "cursor": str(page + 1) if page + 1 < len(names) else ""}

    service.answers["/events"] = events
    for series in {it["ticker"].split("-")[0] for it in contracts}:
        service.answers[f"/series/{series}"] = {"series": {"fee_multiplier": fee, "fee_type": "quadratic"}}


def list_settled(service, recent=(), archived=()):
    """Each is (contract, {a period's end: (bid, ask, volume)}). Candles are sent whatever span is asked for."""
    for place, settled in (("v2", recent), ("historical", archived)):
        service.answers[f"/{place}/markets"] = lambda request, settled=settled: {
            "markets": [it for it, _ in settled if it["ticker"].startswith(request.query["series_ticker"] + "-")],
            "cursor": "",
        }
        for it, prices in settled:
            under = f"series/{it['ticker'].split('-')[0]}" if place == "v2" else place
            service.answers[f"/{under}/markets/{it['ticker']}/candlesticks"] = _candles(prices, place == "v2")


def _candles(prices, has_endings):
    close, volume = ("close_dollars", "volume_fp") if has_endings else ("close", "volume")
    candles = [
        {"end_period_ts": int(datetime.fromisoformat(end).timestamp()), volume: f"{traded:.2f}"}
        | {"yes_bid": {close: f"{bid:.4f}"}, "yes_ask": {close: f"{ask:.4f}"}}
        for end, (bid, ask, traded) in prices.items()
    ]
    return lambda request: {
        "candlesticks": [
            it for it in candles if it["end_period_ts"] % (60 * int(request.query["period_interval"])) == 0
        ]
    }
