source: {connection: search, index: saved}
time_field: created
categories: [sports, cooking]
store: store
sink: {field: cpcore}
preset: lexical
training: {max_unlabelled: 1}
