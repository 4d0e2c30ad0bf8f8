$schema: https://json-schema.org/draft/2020-12/schema
description: The settings of the workflow. config.yaml explains each.
type: object
additionalProperties: false
properties:
  datasets: {type: array, items: {type: string}, uniqueItems: true}
  results: {$ref: "#/$defs/path"}
  seed: {$ref: "#/$defs/whole"}
  folders:
    type: object
    additionalProperties: false
    properties:
      mnist: {$ref: "#/$defs/path"}
      imagenet: {$ref: "#/$defs/path"}
      driving: {$ref: "#/$defs/path"}
      pdf: {$ref: "#/$defs/path"}
      drebin: {$ref: "#/$defs/path"}
  mirrors: {type: array, items: {$ref: "#/$defs/path"}}
  cache: {$ref: "#/$defs/path"}
  offline: {type: boolean}
  require: {enum: [any, paper]}
  weights: {enum: [released, train]}
  resize: {enum: [nearest, smooth]}
  generated: {type: boolean}
  device: {enum: [auto, cpu, gpu]}
  threads: {type: object, additionalProperties: {$ref: "#/$defs/count"}}
  own:
    type: object
    propertyNames: {pattern: "^[a-z][a-z0-9_]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [models, inputs]
      properties:
        models: {type: array, minItems: 2, items: {$ref: "#/$defs/path"}}
        inputs: {$ref: "#/$defs/path"}
        labels: {$ref: "#/$defs/path"}
        rules: {$ref: "#/$defs/path"}
        preprocess: {type: string}
        constraints: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/constraint"}}
        tolerance: {$ref: "#/$defs/positive"}
        ignore_columns: {type: array, items: {type: string}}
        decimal: {enum: [".", ","]}
        key: {type: string}
  search:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        lambda1: {$ref: "#/$defs/weight"}
        lambda2: {$ref: "#/$defs/weight"}
        step: {$ref: "#/$defs/positive"}
        threshold: {$ref: "#/$defs/share"}
        neuron_draw: {enum: [step, seed]}
        found_when: {enum: [target, outvoted, apart, any]}
        block: {$ref: "#/$defs/count"}
        constraint: {$ref: "#/$defs/constraint"}
        rectangle: {$ref: "#/$defs/count"}
        dirt: {$ref: "#/$defs/count"}
        dirt_turns: {enum: [black, darker]}
        add: {enum: [all, best]}
        push: {enum: [down, away]}
        tolerance: {$ref: "#/$defs/positive"}
        epsilon: {$ref: "#/$defs/positive"}
  counts:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        seeds: {$ref: "#/$defs/count"}
        max_steps: {$ref: "#/$defs/count"}
        comparison_seeds: {$ref: "#/$defs/count"}
        comparison_steps: {$ref: "#/$defs/count"}
        shard: {$ref: "#/$defs/count"}
        scored: {type: [integer, "null"], minimum: 1}
        coverage_draws: {$ref: "#/$defs/count"}
        timing_runs: {$ref: "#/$defs/count"}
        sweep_runs: {$ref: "#/$defs/whole"}
        step_budget: {$ref: "#/$defs/count"}
        test_shares: {type: array, uniqueItems: true, items: {$ref: "#/$defs/part"}}
        coverage_runs: {$ref: "#/$defs/count"}
        training_digits: {type: integer, minimum: 100}
  training:
    type: object
    additionalProperties: false
    properties:
      mnist: {$ref: "#/$defs/recipe"}
      pdf: {$ref: "#/$defs/recipe"}
      drebin:
        type: object
        additionalProperties: false
        properties:
          steps: {$ref: "#/$defs/count"}
          batch_size: {$ref: "#/$defs/count"}
      driving:
        type: object
        additionalProperties: false
        properties:
          epochs: {$ref: "#/$defs/count"}
          batch_size: {$ref: "#/$defs/count"}
          attempts: {$ref: "#/$defs/count"}
          learning_rate: {$ref: "#/$defs/positive"}
  studies:
    type: object
    additionalProperties: false
    properties:
      differences:
        type: object
        additionalProperties: false
        properties:
          released_steps: {$ref: "#/$defs/count"}
          union: {type: boolean}
      diversity:
        type: object
        additionalProperties: false
        properties:
          repeats: {$ref: "#/$defs/count"}
          threshold: {$ref: "#/$defs/share"}
          constraint: {$ref: "#/$defs/constraint"}
      code_coverage:
        type: object
        additionalProperties: false
        properties:
          inputs: {type: integer, minimum: 2}
          threshold: {$ref: "#/$defs/share"}
      whole_test_set:
        type: object
        additionalProperties: false
        properties:
          threshold: {$ref: "#/$defs/share"}
          other_thresholds: {type: array, items: {$ref: "#/$defs/share"}}
      overlap:
        type: object
        additionalProperties: false
        properties:
          pairs: {$ref: "#/$defs/count"}
          repeats: {$ref: "#/$defs/count"}
          threshold: {$ref: "#/$defs/share"}
          other_thresholds: {type: array, items: {$ref: "#/$defs/share"}}
      timing:
        type: object
        additionalProperties: false
        properties:
          sweeps:
            type: object
            additionalProperties: false
            properties:
              step: {type: array, uniqueItems: true, items: {$ref: "#/$defs/positive"}}
              lambda1: {type: array, uniqueItems: true, items: {$ref: "#/$defs/weight"}}
              lambda2: {type: array, uniqueItems: true, items: {$ref: "#/$defs/weight"}}
      twins:
        type: object
        additionalProperties: false
        properties:
          repeats: {$ref: "#/$defs/count"}
          seeds: {$ref: "#/$defs/count"}
          timeout: {$ref: "#/$defs/count"}
          count_timeouts: {type: boolean}
          mask: {type: boolean}
          fewer_samples: {$ref: "#/$defs/amounts"}
          more_filters: {$ref: "#/$defs/amounts"}
          more_epochs: {$ref: "#/$defs/amounts"}
      input_coverage:
        type: object
        additionalProperties: false
        properties:
          thresholds: {type: array, minItems: 2, uniqueItems: true, items: {$ref: "#/$defs/share"}}
          search_at_each: {type: boolean}
          seeds_for_each: {$ref: "#/$defs/count"}
          pgd_steps: {$ref: "#/$defs/count"}
          pgd_share: {$ref: "#/$defs/part"}
      retraining:
        type: object
        additionalProperties: false
        properties:
          repeats: {$ref: "#/$defs/count"}
          added: {$ref: "#/$defs/count"}
          epochs: {$ref: "#/$defs/count"}
      pollution:
        type: object
        additionalProperties: false
        properties:
          repeats: {$ref: "#/$defs/count"}
          share: {$ref: "#/$defs/part"}
          queries: {$ref: "#/$defs/count"}
          constraint: {$ref: "#/$defs/constraint"}
          noise: {$ref: "#/$defs/weight"}
$defs:
  path: {type: string, minLength: 1}
  whole: {type: integer, minimum: 0}
  count: {type: integer, minimum: 1}
  weight: {type: number, minimum: 0}
  positive: {type: number, exclusiveMinimum: 0}
  share: {type: number, minimum: 0, maximum: 1}
  part: {type: number, exclusiveMinimum: 0, maximum: 1}
  amounts: {type: array, uniqueItems: true, items: {$ref: "#/$defs/whole"}}
  constraint: {enum: [light, occlusion, dirt, none]}
  recipe:
    type: object
    additionalProperties: false
    properties:
      epochs: {$ref: "#/$defs/count"}
      batch_size: {$ref: "#/$defs/count"}
