type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/datasets"}
  models: {$ref: "#/$defs/models"}
  rows: {$ref: "#/$defs/count"}
  features: {type: array, items: {$ref: "#/$defs/count"}, uniqueItems: true}
  sample_size: {type: integer, minimum: 100}
  boundary_points: {type: integer, minimum: 100}
