---
# This suite is for `make cluster-up NODES=5` on a laptop. C3 needs a CPU quota for each worker:
#   make run-experiments SUITE=small-cluster FIGURES=C1,C2
#   make run-experiments SUITE=small-cluster FIGURES=C3 CPUS=0.45
title: The papers' experiments on four small workers
unlike: There are fewer tasks and smaller workers than in the papers.
aside: [depth-first]
repeats: 3
time_out: 900
defaults: { maps: 4, reduces: 2 }

figures:
  C1:
    title: Paper A's algorithms on both engines
    note: Seed 4 is the nearest of five to the paper's 120 itemsets.
    runs:
      - &c1
        dataset: T5D1000KN100K
        seed: 4
        support: 0.5%
        engine: [hadoop, spark]
        algorithm: [imr-apriori-acc, dpc, cpa, depth-first]
      - { <<: *c1, engine: spark, algorithm: hybrid }
    claims:
      - says: Some Spark version beats every Hadoop one.
        best: { engine: spark }
        than: { engine: hadoop }
      - says: "On Hadoop, IMRAprioriAcc : DPC : CPA = 1 : 1.83 : 3.03."
        where: { engine: hadoop }
        ratios: { imr-apriori-acc: 1, dpc: 1.83, cpa: 3.03 }
      - says: On Spark they tie.
        where: { engine: spark }
        tie: [imr-apriori-acc, dpc, cpa]

  C2:
    title: Paper B's Table 1, the time by job
    show: jobs
    runs:
      - dataset: BMS-WebView-2
        support: 0.3%
        engine: hadoop
        algorithm: spc
        counter: [hash-tree, trie]
    claims:
      - { says: Counting pairs is the longest job., for_each: [counter], worst: { job: 2 } }
      - { says: The trie loses on pairs., where: { job: 2 }, order: [hash-tree, trie] }
      - says: The trie wins on the longer itemsets.
        where: { job: [3, 4, 5, 6] }
        order: [trie, hash-tree]

  C3:
    title: SpeedUp
    show: speed_up
    runs:
      - dataset: T10D1000KN10K
        support: 0.01%
        engine: spark
        algorithm: dpc
        zip: { workers: &workers [1, 2, 4], maps: *workers, reduces: *workers }
    claims:
      - says: DPC gains up to 4 workers.
        order: [{ workers: 4 }, { workers: 2 }, { workers: 1 }]
