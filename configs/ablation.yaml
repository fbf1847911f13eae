# What does each step and view of AUTO add?
#   snakemake --cores 8 --configfile configs/ablation.yaml
outdir: results-ablation
corpora:
  clinc150: {name: clinc150}
  hwu64: {name: hwu64}
  trec: {name: trec}
  sst2: {name: sst2}
  tweet_emotion: {name: tweet_emotion}
  agnews: {name: agnews}
  de_10kgnad: {name: de_10kgnad}
  goemotions: {name: goemotions}
methods: [AUTO, LESS]
sample_sizes: [5-shot, 500]
repeats: 3
definitions:
  LESS:
    base: AUTO
    sweep:
      without:
        [kernel_learning, class_balancing, self_training, words, characters, lsi, weighted_words]
