-- What was played on past seasons without being logged. Every row makes the verdict on those seasons stricter.

CREATE TABLE trials (
    rules   uuid NOT NULL,  -- rules_digest() of its definition
    seasons smallint[] NOT NULL,
    PRIMARY KEY (rules, seasons)
);
