type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/datasets", minItems: 1}
  models: {$ref: "#/$defs/models", minItems: 1}
  precision: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  rows_per_class: {$ref: "#/$defs/count"}
  stability_rows_per_class: {$ref: "#/$defs/count"}
  seeds: {type: integer, minimum: 2}
  samples: {$ref: "#/$defs/count"}
  audit_samples: {$ref: "#/$defs/count"}
  lime_rows: {$ref: "#/$defs/count"}
  recovery:
    type: object
    additionalProperties: false
    properties:
      rule_sets:
        type: array
        uniqueItems: true
        items: {enum: [threshold, conjunction, disjunction, xor, band, three_classes]}
      rows_per_class: {$ref: "#/$defs/count"}
      stability_rows_per_class: {$ref: "#/$defs/count"}
  speed:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      rows_per_class: {$ref: "#/$defs/count"}
      scale:
        type: object
        additionalProperties: false
        properties:
          rows: {type: integer, minimum: 100}
          columns: {type: integer, minimum: 20}
  published: {type: object}
