---
# This is the JSON Schema of a suite file. docs/experiments.md explains its keys.
type: object
required: [figures]
additionalProperties: false
properties:
  title: { type: string }
  unlike: { type: string }
  aside: { type: array, items: { type: string } }
  repeats: &count { type: integer, minimum: 1 }
  time_out: &positive { type: number, exclusiveMinimum: 0 }
  defaults:
    type: object
    additionalProperties: false
    # Each setting takes one value or a list of values.
    properties: &settings
      dataset: &words { type: [string, array], items: { type: string }, minItems: 1 }
      algorithm: *words
      engine: *words
      counter: *words
      memory: *words
      support: { type: [number, string, array], items: { type: [number, string] }, minItems: 1 }
      seed: { type: [integer, array], minimum: 0, items: { type: integer, minimum: 0 }, minItems: 1 }
      workers: &counts { type: [integer, array], minimum: 1, items: *count, minItems: 1 }
      maps: *counts
      reduces: *counts
      lines_per_map: *counts
  figures:
    type: object
    minProperties: 1
    propertyNames: { type: string, pattern: '^[A-Za-z][A-Za-z0-9-]{0,39}\Z' }
    additionalProperties: { $ref: "#/$defs/figure" }

$defs:
  figure:
    type: object
    required: [runs]
    additionalProperties: false
    properties:
      title: { type: string }
      note: { type: string }
      show: { enum: [time, jobs, winners, advice, speed_up, size_up, scale_up] }
      x: &attributes
        type: array
        uniqueItems: true
        items:
          enum: [dataset, support, seed, algorithm, engine, counter, workers, blocks, reduces, memory, job]
      repeats: *count
      runs:
        type: array
        minItems: 1
        items:
          type: object
          additionalProperties: false
          properties:
            <<: *settings
            zip:
              type: object
              properties: *settings
              additionalProperties: false
      claims: { type: array, items: { $ref: "#/$defs/claim" } }

  selector:
    type: [string, object]
    additionalProperties: false
    properties:
      <<: *settings
      blocks: *counts
      job: *counts
      advised: { type: boolean }
      itemsets: &range
        type: array
        minItems: 2
        maxItems: 2
        items: { type: [number, "null"], exclusiveMinimum: 0 }

  claim:
    type: object
    required: [says]
    additionalProperties: false
    dependentRequired: { than: [best], over: [of] }
    properties:
      says: { type: string }
      unlike: { type: string }
      where: &selector { $ref: "#/$defs/selector" }
      for_each: *attributes
      at_least: *count
      measure: { enum: [seconds, kernels, first_job_share, itemsets, longest, jobs, candidates] }
      order: &selectors { type: array, minItems: 2, items: *selector }
      best: *selector
      than: *selector
      worst: *selector
      by: { type: number, minimum: 1 }
      tie: *selectors
      ratios: { type: object, minProperties: 2, additionalProperties: *positive }
      of: *selector
      over: *selector
      about: *positive
      within: { type: number, minimum: 1 }
      between: *range
      ends: { enum: [out of memory, too many results, time-out] }
