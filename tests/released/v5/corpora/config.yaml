sample_sizes: [2-shot, all]
methods: [T, MINE, LINEAR]
repeats: 3
outdir: results
definitions:
  MINE: {base: EW, C: 2}
corpus: {text: body, id_column: id}
corpora:
  queues: {path: tickets.csv, label: queue}
  tags: {path: tickets.csv, label: tags}
evaluation: {scheme: folds, folds: 2}
plot: {dpi: 30}
