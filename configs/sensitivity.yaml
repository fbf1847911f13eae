# Do the study's conclusions survive other settings? docs/study.md has the answers.
#   snakemake --cores 8 --configfile configs/sensitivity.yaml
outdir: results-sensitivity
sample_sizes: [20, 100, 500, 5100]
repeats: 15
methods:
  [T, CW, EW, TS, T-grid, CW-grid, EW-grid, TS-grid, T-tuned, CW-tuned, EW-tuned, TS-tuned,
   LINEAR-KERNEL, RENORMALISED, T-threshold, CW-threshold, EW-threshold, TS-threshold]
definitions:
  # Other C and σ, each scored on the test set.
  T-grid: {base: T, sweep: &grid {C: [1, 10, 100], sigma_factor: [0.5, 1, 2]}}
  CW-grid: {base: CW, sweep: *grid}
  EW-grid: {base: EW, sweep: *grid}
  TS-grid: {base: TS, sweep: *grid}

  # The same grid, chosen on validation folds of each sample. Twenty labels allow only two folds.
  T-tuned: {base: T, tune: &tuned {<<: *grid, folds: 2}}
  CW-tuned: {base: CW, tune: *tuned}
  EW-tuned: {base: EW, tune: *tuned}
  TS-tuned: {base: TS, tune: *tuned}

  LINEAR-KERNEL: {kernel: linear, sweep: {base: [T, CW, EW, TS]}}
  RENORMALISED: {normalize: true, sweep: {base: [CW, EW, TS]}}

  # Thresholds that cross-validation on the sample has set.
  T-threshold: {base: T, tune: &threshold {threshold: true, folds: 2}}
  CW-threshold: {base: CW, tune: *threshold}
  EW-threshold: {base: EW, tune: *threshold}
  TS-threshold: {base: TS, tune: *threshold}
