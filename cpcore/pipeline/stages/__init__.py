"""The stages' functions. Each takes the artifacts so far and a shard, and yields tables."""
