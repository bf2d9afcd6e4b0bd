"""The Python interface: parse, call, show."""
