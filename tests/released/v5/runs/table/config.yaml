sample_sizes: [all]
methods: [T, AUTO]
repeats: 1
corpus: {path: orders.csv, text: body, label: label, column: [subject, price, shop, member, opened]}
evaluation: {scheme: folds, folds: 2}
plot: {dpi: 30}
