# Few labels on eight public corpora: the comparison in docs/measurements.md. It needs the extra "embed".
#   snakemake --cores 8 --configfile configs/suite.yaml
outdir: results-suite
corpora:
  clinc150: {name: clinc150}
  hwu64: {name: hwu64}
  trec: {name: trec}
  sst2: {name: sst2}
  tweet_emotion: {name: tweet_emotion}
  agnews: {name: agnews}
  de_10kgnad: {name: de_10kgnad}
  goemotions: {name: goemotions}
methods: [T, EW, HYBRID, LINEAR-CHAR, AUTO, EMBED-LINEAR, AUTO-EMBED, AUTO-MAX]
sample_sizes: [5-shot, 500]
repeats: 3
evaluation: {baseline: LINEAR-CHAR}
