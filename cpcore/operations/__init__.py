"""What a scheduler's tasks do. They share nothing but a store, and pass only references."""
