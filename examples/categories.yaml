# The demo's categories. Each id is the name of a WordNet topic file, so the result can be scored.
categories:
  - id: animal
    name: animals
  - id: body
    name: body parts
    aliases: [anatomy]
  - id: food
    name: food and drink
  - id: location
    name: places
    aliases: [cities, regions]
  - id: plant
    name: plants
    senses: [plant.n.02]  # not a factory
  - id: substance
    name: chemicals
    description: Elements, compounds, minerals and materials
