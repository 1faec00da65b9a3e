-- The scheduler's jobs.

CREATE VIEW job_log AS
SELECT job, started_at, seconds, summary, error
FROM jobs;
COMMENT ON VIEW job_log IS 'One row for each time that a job ran.';
COMMENT ON COLUMN job_log.job IS 'The job''s name.';
COMMENT ON COLUMN job_log.started_at IS 'When it began.';
COMMENT ON COLUMN job_log.seconds IS 'How long it took; null while it runs, or if its process died.';
COMMENT ON COLUMN job_log.summary IS 'What it did.';
COMMENT ON COLUMN job_log.error IS 'What failed, by name; null if nothing did.';
