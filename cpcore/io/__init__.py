"""Read and write files: documents, tables, answers and predictions."""
