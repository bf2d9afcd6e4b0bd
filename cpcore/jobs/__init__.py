"""A scheduled job: its file, versions, gate, intervals, audits and drift."""
