---
title: A store of the first release
repeats: 2
defaults: { dataset: T4D1KN20, support: 5%, engine: local }

figures:
  F1:
    title: Two algorithms
    runs:
      - algorithm: [cpa, depth-first]
    claims:
      - says: CPA needs more jobs.
        measure: jobs
        order: [depth-first, cpa]
  F2:
    title: Too little memory
    runs:
      - { algorithm: cpa, dataset: T38D10N40, support: 10%, memory: 32m }
    claims:
      - says: It runs out of memory.
        ends: out of memory
  F3:
    title: Too little time
    repeats: 1
    runs:
      - { algorithm: dpc, engine: local, workers: 64 }
