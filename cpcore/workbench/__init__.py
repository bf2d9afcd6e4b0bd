"""A local web app: from a pile of text to audited labels."""
