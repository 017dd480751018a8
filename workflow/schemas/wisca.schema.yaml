type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/datasets"}
  hard: {$ref: "#/$defs/datasets"}
  models: {$ref: "#/$defs/models"}
  seeds:
    type: object
    additionalProperties: false
    properties:
      paper-style: {$ref: "#/$defs/count"}
      hard: {$ref: "#/$defs/count"}
      real: {$ref: "#/$defs/count"}
  suite:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/datasets"}
      models: {$ref: "#/$defs/models"}
      seeds: {type: integer, minimum: 2}
  rows: {$ref: "#/$defs/count"}
  samples: {type: integer, minimum: 100}
  panel:
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [permutation, mdi, shap, lime, integrated_gradients, counterfactual]}
  plugins_join_panel: {type: boolean}
  alpha: {type: number, exclusiveMinimum: 0}
  speed:
    type: object
    additionalProperties: false
    properties:
      rows: {type: integer, minimum: 20}
      trees: {$ref: "#/$defs/count"}
  published:
    type: object
    additionalProperties: false
    properties:
      findings: {type: object, additionalProperties: {type: string}}
