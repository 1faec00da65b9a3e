"""`arena serve`: the scheduler and the dashboard in one process, and the means to tell that they are well.

Public names: `serve.serve`, `repair`, `doctor.run_checks`, `source_checks.try_sources`.
"""
