---
# This suite runs paper A's three algorithms and depth-first on small data, in minutes.
title: The quick suite
unlike: The data is far smaller than the paper's.
aside: [depth-first]
time_out: 900
defaults:
  algorithm: [imr-apriori-acc, dpc, cpa, depth-first]
  support: 0.5%

figures:
  Q1:
    title: Each algorithm on both engines
    repeats: 1
    runs:
      - { dataset: T5D50KN100K, seed: 4, engine: [spark, hadoop] }
    claims:
      - says: IMRAprioriAcc takes the fewest jobs, then DPC, then CPA.
        for_each: [engine]
        measure: jobs
        order: [imr-apriori-acc, dpc, cpa]

  Q2:
    title: The same algorithms with no engine to start
    repeats: 3
    runs:
      - { dataset: T10D100KN10K, support: [0.5%, 0.1%], engine: local, maps: 8, reduces: 8 }
    claims:
      - says: IMRAprioriAcc is faster than DPC, and DPC than CPA.
        order: [imr-apriori-acc, dpc, cpa]
