type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/datasets", minItems: 1}
  models: {$ref: "#/$defs/models", minItems: 1}
  rows:
    anyOf: [{const: all}, {$ref: "#/$defs/count"}]
    hint: give a number of rows of at least 1, or `all`.
  shard_rows: {$ref: "#/$defs/count"}
  size: {type: integer, minimum: 4, maximum: 100000}
  generations: {type: integer, minimum: 1, maximum: 1000}
  distance: {enum: [neuclid, minmax, cosine]}
  engine: {enum: [array, deap]}
  stability:
    type: object
    additionalProperties: false
    properties:
      methods: {type: array, items: {enum: [lore, crn, rnd, ris, ros]}, minItems: 1, uniqueItems: true}
      rows: {$ref: "#/$defs/count"}
      seeds: {type: integer, minimum: 2}
  distances:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      models: {$ref: "#/$defs/models"}
      rows: {$ref: "#/$defs/count"}
  sweeps:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      models: {$ref: "#/$defs/models"}
      rows: {$ref: "#/$defs/count"}
      generations: {type: array, items: {$ref: "#/$defs/count"}, minItems: 1, uniqueItems: true}
      size: {type: array, items: {type: integer, minimum: 4}, minItems: 1, uniqueItems: true}
  speed:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      rows: {$ref: "#/$defs/count"}
      peer_rows: {$ref: "#/$defs/count"}
  published:
    type: object
    additionalProperties: false
    properties:
      neighborhoods: {type: object}
      global: {type: object}
      distances: {type: object}
