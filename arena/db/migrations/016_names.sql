-- Tables and columns under the names that the code uses for them.

ALTER TABLE sittings RENAME TO decision_rounds;
ALTER TABLE decision_rounds RENAME sitting TO decision_round;
ALTER SEQUENCE sittings_sitting_seq RENAME TO decision_rounds_decision_round_seq;
ALTER TABLE decisions RENAME sitting TO decision_round;
ALTER TABLE worked_out RENAME TO cache;
ALTER TABLE meanings RENAME TO bet_embeddings;
ALTER TABLE pitching_lines RENAME turn TO sequence;
ALTER TABLE batting_lines RENAME turn TO sequence;
