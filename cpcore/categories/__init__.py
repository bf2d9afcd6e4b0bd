"""Categories and their hierarchy, with light imports."""
