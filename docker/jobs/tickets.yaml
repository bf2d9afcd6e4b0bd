# Labels the index `tickets` of the compose file's Elasticsearch. Make it name your own data.
source:
  connection: search
  index: tickets
  text: [subject, body]
time_field: created
categories: [billing, delivery, account access, product defect]
store: /store
sink:
  field: cpcore
