# Every setting, with its default; docs/settings.md says more. Override them here, or with
#   snakemake --cores 8 --config "methods=[T,EW]" repeats=10
# `auto` has one meaning on Reuters and another on your own texts (corpus.path).

sample_sizes: auto      # the numbers of labels: the study's seven, or on your texts a ladder up to `all`;
                        # 5-shot is five of each class, and 0 only the classes' names
methods: auto           # T, CW, EW and TS, and on your texts also HYBRID, LINEAR and AUTO
repeats: 5              # how many samples are drawn of each size
seed: 0                 # decides the samples, hold-outs and folds
sampling: auto          # balanced (Reuters): the categories take turns; proportional (your texts):
                        # one of each, and then at random; active: each method chooses its own
outdir: results         # holds the results and every intermediate file

svm:
  C: 10                 # the cost of a margin error
  sigma: scale          # the kernel's width: a number, or scale for σ² = the mean of ‖Mx‖²
  cache_size: 1024      # megabytes of kernel rows per job, at most

definitions:            # further names for `methods`
  T: {weighting: none}                    # M = I
  CW: {weighting: chi2}                   # M = 1 + χ²
  EW: {weighting: entropy}                # M = 1 + E
  TS: {weighting: selection, keep: 0.5}   # M = 1 for the better half of the terms, else 0
  CW-phi: {weighting: phi}                # M = 1 + χ²/N
  # TS-500: {base: TS, keep: 500}
  # GRID: {base: EW, sweep: {C: [1, 10, 100], sigma_factor: [0.5, 1, 2]}}
  # MINE: {weighting: "mine.py:score", kernel: "mine.py:poly", params: {degree: 2}}
  # OWN: {estimator: "mine.py:build"}     # returns a scikit-learn estimator that takes raw texts

corpus:
  name: null            # r8, r52, r90 or a public corpus such as trec; with `path`, its title
  mirror: https://raw.githubusercontent.com  # where public corpora come from
  categories: auto      # a number of the largest (Reuters: 10), a list of names, or all (your texts)
  pool: auto            # samples come from the categorised documents (Reuters), or all (your texts)
  test_documents: all   # which are scored: all, those with any_topic, or the categorised ones
  classes: null         # a file with the classes' names and descriptions
  class_column: null    # in that file, the column with the names; null finds an obvious one
  description_column: []  # and those with the descriptions

  # Your own texts, in place of Reuters; see docs/data.md.
  path: null            # your own data: a file, a folder per class, or a list of those
  sheet_folder: null    # a project's sheets, read after `path`
  text: []              # the column or columns with the text; empty finds an obvious name
  label: []             # the column with the labels, or several 0/1 columns
  machine_label: null   # a column with the labels of a language model, a rule or an older system
  test: null            # a second file with the test documents
  split_column: null    # or a column that says train or test
  id_column: null       # a column that names the documents; null uses row numbers
  group_column: null    # a column, such as the customer, whose rows stay on one side of each split
  separator: null       # what stands between several labels in one cell
  encoding: null        # null detects it
  sheet: null           # of an xlsx file
  quote: null           # the sign around cells, or none; null is "
  no_header: false      # true if the first row is data; the columns are then 1, 2, ...
  skip_rows: 0          # rows under the header that are no data, such as a survey's questions
  unlabelled: []        # what else than NA stands for "no label", such as -1; with blank, NA is a class
  coders: false         # true if each file, or each of several label columns, is another coder's
  multi_label: false    # true if a text may have several labels or none, though no row shows it
  column: []            # further columns to learn from, each as NAME or NAME:KIND
  vectors: null         # a column of lists of numbers, or a .npy file with a vector for each row

  # Reuters-21578; see docs/study.md.
  reuters: null         # a local copy of Reuters; TERMKERNEL_REUTERS overrides it
  edition: auto         # official, aptemod, or auto: the official one if it can be had
  split: ModApte        # ModApte, ModLewis or ModHayes; `name: r8` makes it R8
  conda_fallback: true  # without the official edition, take ApteMod from NLTK's data or conda-forge
  verify: true          # refuse content whose checksum is not the published one
  urls:                 # Reuters' addresses, which are tried in order
    - https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz
    - https://archive.ics.uci.edu/static/public/137/reuters+21578+text+categorization+collection.zip
    - http://www.daviddlewis.com/resources/testcollections/reuters21578/reuters21578.tar.gz

corpora:                # several corpora in one experiment, each with the keys of `corpus`
  # reuters: {}
  # trec: {name: trec}
  # tickets: {path: tickets.csv, text: body, label: queue}

tokeniser:
  name: auto            # study (Reuters): English words; general (your texts): any script, with digits;
                        # scikit-learn: as its TfidfVectorizer
  stemmer: auto         # porter (study), none (general), or a Snowball language such as german
  stop_words: auto      # english (study), none (general), or a list of words
  word_ngrams: 1        # the longest run of words that counts as a term
  char_ngrams: []       # lengths of character n-grams, such as [2, 3] for Chinese or Japanese
  punctuation: false    # whether ? and ! are terms

evaluation:
  scheme: auto          # test (if there is a test set), validation (from 2,000 labels) or folds
  validation_share: 0.2 # the part of the training split that `validation` holds out
  folds: 5              # how many the scheme `folds` has
  baseline: auto        # the method that the others are compared with: T, or else the first
  measure: macro_f1     # what the tables, tests and figures use: accuracy,
                        # or macro_ or micro_ with f1, precision, recall or break_even

encoder:                # for the views that name no encoder, as in the methods with EMBED in their name
  models: []            # names on the Hugging Face Hub, or folders; empty is Xenova/all-MiniLM-L6-v2
  replace_auto: true    # whether they also take the place of AUTO-MAX's own choice
  max_tokens: 8192      # the most that is read of a text, in windows from all over it
  prompt: auto          # what goes before each text; auto is the model's own
  pooling: auto         # mean or cls, for an ONNX export that does not say; or sentence-transformers
  precision: auto       # int8 or float32; auto is int8, which is faster, wherever that is right

plot:
  published: true       # on Reuters, add the study's figures
  dpi: 150              # the resolution of the PNGs
  width: 3.4            # the width of the PDFs in inches

report:
  texts: auto           # whether pages quote the documents; auto quotes only public corpora
  target_f: null        # the score for "labels needed"; null takes the baseline's best
