# Weightings × learners × numbers of terms on R8 and R52. docs/measurements.md has the answers.
#   snakemake --cores 8 --configfile configs/weightings.yaml
outdir: results-weightings
corpora:
  r8: {}
  r52: {}
sample_sizes: [all]
repeats: 1              # the whole training split gives the same model each time
methods: [LINEAR, SVM, kNN, Rocchio]
definitions:
  SVM:
    base: LINEAR
    select: &by_chi2 {by: chi2}
    sweep: &grid
      # Each document has one class, so a term gets one weight: its largest over the classes.
      scheme:
        - {name: tf-idf, set: {weighting: none}}
        - {name: tf-chi2, set: {weighting: chi2, form: product, pool: max}}
        - {name: tf-ig, set: {weighting: ig, pool: max}}
        - {name: tf-rf, set: {weighting: rf, pool: max}}
        - {name: tf-igm, set: {weighting: igm}}
        - {name: rtf-igm, set: {weighting: igm, representation: sqrttf}}
      select.keep: [100, 300, 1000, 3000, all]
  kNN: {learner: knn, select: *by_chi2, sweep: *grid}
  Rocchio: {learner: rocchio, select: *by_chi2, sweep: *grid}
