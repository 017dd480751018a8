type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/datasets", minItems: 1}
  models: {$ref: "#/$defs/models", minItems: 1}
  methods: {$ref: "#/$defs/methods"}
  splits: {$ref: "#/$defs/count"}
  timeout: {$ref: "#/$defs/timeout"}
  precision: &precision {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  frontier: {type: array, items: *precision, uniqueItems: true}
  frontier_models: {$ref: "#/$defs/models"}
  anchor:
    type: object
    additionalProperties: false
    properties:
      max_queries: {$ref: "#/$defs/count"}
      tuned:
        type: object
        additionalProperties: false
        properties:
          discretizer: {enum: [quartile, decile]}
          beam_size: {$ref: "#/$defs/count"}
          tau: *precision
          batch_size: {$ref: "#/$defs/count"}
  suite:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      models: {$ref: "#/$defs/models"}
      splits: {$ref: "#/$defs/count"}
      rows_per_class: {$ref: "#/$defs/count"}
      stability_rows_per_class: {type: integer, minimum: 0}
      seeds: {type: integer, minimum: 2}
  rows_per_class: {$ref: "#/$defs/count"}
  stability_rows_per_class: {type: integer, minimum: 0}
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
  ablation:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets", minItems: 1}
      models: {$ref: "#/$defs/models"}
      synthetic:
        type: array
        uniqueItems: true
        items:
          enum: [island, many_categories, threshold, conjunction, disjunction, xor, band, three_classes]
      rows_per_class: {$ref: "#/$defs/count"}
      seeds: {type: integer, minimum: 2}
  speed:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      rows_per_class: {$ref: "#/$defs/count"}
      rows: {$ref: "#/$defs/count"}
      trees: {$ref: "#/$defs/count"}
      scale:
        type: object
        additionalProperties: false
        properties:
          rows: {type: integer, minimum: 100}
          columns: {type: integer, minimum: 20}
  published: {type: object}
