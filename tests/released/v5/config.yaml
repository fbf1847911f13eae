sample_sizes: [12, all]
methods: [T, MINE, LINEAR]
repeats: 3
seed: 4
sampling: proportional
outdir: results
svm: {C: 5, sigma: scale, cache_size: 64}
definitions:
  MINE: {base: EW, C: 2, views: [main, {view: lsi, dimensions: 4, share: 0.3}]}
  TUNED: {base: CW, tune: {C: [1, 10], threshold: true}}
corpus: {path: tickets.csv, text: body, label: queue, id_column: id, categories: all, pool: all}
tokeniser: {name: general, stemmer: none, stop_words: [the], word_ngrams: 1, char_ngrams: []}
evaluation: {scheme: folds, folds: 2, baseline: T}
encoder: {models: [encoder], replace_auto: false, max_tokens: 64, precision: float32}
plot: {published: false, dpi: 30, width: 3.4}
report: {texts: true, target_f: 0.5}
