"""Before and after a run: check the names, choose documents to correct, and compare results."""
