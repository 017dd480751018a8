type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/datasets"}
  development: {$ref: "#/$defs/datasets"}
  models: {$ref: "#/$defs/models", minItems: 1}
  sizes: {type: array, items: {type: integer, minimum: 1, maximum: 100}, minItems: 1, uniqueItems: true}
  covers:
    type: object
    additionalProperties: false
    properties:
      rows: {$ref: "#/$defs/count"}
      precision: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  audits:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [dataset, model, groups, favourable]
      properties:
        dataset: {catalogue: datasets}
        model: {catalogue: models}
        groups: {type: [string, integer]}
        favourable: {type: [string, number, boolean]}
  explained: {type: integer, minimum: 0}
  planted:
    type: object
    additionalProperties: false
    properties:
      rows: {type: integer, minimum: 100}
      repeats:
        type: object
        additionalProperties: false
        properties:
          direct: {$ref: "#/$defs/count"}
          proxy: {$ref: "#/$defs/count"}
          none: {$ref: "#/$defs/count"}
  speed:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      explained: {$ref: "#/$defs/count"}
      rows: {type: integer, minimum: 200}
