-- Each feed is polled at its own pace, and one that has never answered has a row too.
ALTER TABLE feeds
    ALTER read_at DROP NOT NULL,
    ADD tried_at   timestamptz,
    ADD poll_every interval,
    ADD item_keys  text[] NOT NULL DEFAULT '{}';  -- digests of the items that it last held

-- Between these two reads a feed replaced every item that it held, so others probably came and went unseen.
CREATE TABLE feed_gaps (
    source    text NOT NULL,
    opened_at timestamptz NOT NULL,
    closed_at timestamptz NOT NULL
);

-- A feed's pace is learned when it is next read whole.
UPDATE feeds SET etag = NULL, last_modified = NULL, body_digest = NULL;
