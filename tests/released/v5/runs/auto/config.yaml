sample_sizes: [12, all]
methods: [AUTO, LESS, RIDGES]
repeats: 1
definitions:
  LESS: {base: AUTO, sweep: {without: [self_training, lsi]}}
  RIDGES: {base: AUTO, params: {search_steps: 3}, sweep: {params.ridge: [0.2]}}
corpus: {path: tickets.csv, text: body, label: queue, id_column: id}
evaluation: {scheme: folds, folds: 2, baseline: AUTO}
plot: {dpi: 30}
