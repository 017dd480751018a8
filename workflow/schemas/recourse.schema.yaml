type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/datasets", minItems: 1}
  models: {$ref: "#/$defs/models", minItems: 1}
  methods: {$ref: "#/$defs/methods"}
  rows: {$ref: "#/$defs/count"}
  counterfactuals: {$ref: "#/$defs/count"}
  refits: {$ref: "#/$defs/count"}
  timeout: {$ref: "#/$defs/timeout"}
  constraints:
    type: object
    propertyNames: {catalogue: datasets}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        increase_only: {$ref: "#/$defs/columns"}
        decrease_only: {$ref: "#/$defs/columns"}
        ranges:
          type: object
          additionalProperties: {type: array, items: {type: [number, "null"]}, minItems: 2, maxItems: 2}
  dice:
    type: object
    additionalProperties: false
    properties:
      max_calls: {$ref: "#/$defs/count"}
  wachter:
    type: object
    additionalProperties: false
    properties:
      generations: {$ref: "#/$defs/count"}
      size: {type: integer, minimum: 4}
  suite:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      models: {$ref: "#/$defs/models"}
      rows: {$ref: "#/$defs/count"}
  opt:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets", minItems: 1}
      models: {$ref: "#/$defs/models", minItems: 1}
      rows: {$ref: "#/$defs/count"}
  published: {type: object}
