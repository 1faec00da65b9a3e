-- Memory tells an agent's two decisions on one game apart. `subject` is empty for a bet on the whole game.
ALTER TABLE recalls ADD subject text NOT NULL DEFAULT '',
    DROP CONSTRAINT recalls_pkey, ADD PRIMARY KEY (run, game_id, agent, subject);
ALTER TABLE recall_marks ADD subject text NOT NULL DEFAULT '',
    DROP CONSTRAINT recall_marks_pkey, ADD PRIMARY KEY (run, game_id, agent, subject);
ALTER TABLE lesson_marks ADD subject text NOT NULL DEFAULT '',
    DROP CONSTRAINT lesson_marks_pkey, ADD PRIMARY KEY (run, game_id, lesson, subject);
ALTER TABLE bet_embeddings ADD subject text NOT NULL DEFAULT '',
    DROP CONSTRAINT meanings_pkey, ADD PRIMARY KEY (run, game_id, decision_window, market, side, subject);
