"""The task board's record: who has which task, and the tickets that failures open.

Answers are scored in `arena.research.answers`, and tickets are mended in `arena.service.repair`.

Public names: `board.read_tasks`, `board.post_question`, `board.take`, `tickets.ticketing`, `tickets.ticket_audit`.
"""
