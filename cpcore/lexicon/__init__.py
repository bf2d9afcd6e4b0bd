"""Category names, their senses, and the rules that entail them."""
