# The methods that come with termkernel. docs/settings.md explains the keys.

# The study's
T: {weighting: none}
CW: {weighting: chi2}
EW: {weighting: entropy}
TS: {weighting: selection, keep: 0.5}
CW-phi: {weighting: phi}

# The field's weightings
RF: {weighting: rf}
IG: {weighting: ig}
OR: {weighting: odds_ratio}
BNS: {weighting: bns}
NB: {weighting: nb}

# Other representations
LSI: {view: lsi, dimensions: 100, fit_on: pool, normalize: false}
LSI-sample: {base: LSI, fit_on: sample}
EMBED: {view: embedding, normalize: false}

# Ours. HYBRID's design and constants were chosen on a validation split of Reuters.
HYBRID:
  weighting: phi
  boost: 10
  normalize: true
  sigma_factor: 0.8
  threshold: adaptive
  views:
    - main
    - {view: lsi, dimensions: 25, share: 0.25}
    - {view: lsi, dimensions: 100, share: 0.15}
HYBRID-EMBED:
  base: HYBRID
  views:
    - main
    - {view: lsi, dimensions: 25, share: 0.15}
    - {view: lsi, dimensions: 100, share: 0.1}
    - {view: embedding, share: 0.3}

# The shares are where kernel learning starts, and were chosen on the public corpora's training
# files. A view with a weighting starts from 0. With many labels, the character n-grams keep
# punctuation, whose use so many labels can learn. learners/auto/ has the formulas.
AUTO:
  learner: auto
  max_unlabelled: 2500
  views:
    - &phrases {view: words, fit_on: pool, tokeniser: {word_ngrams: 2, punctuation: true}, share: 0.21}
    - &parts {view: characters, fit_on: pool, many_labels_tokeniser: &with_punctuation {name: scikit-learn}, share: 0.34}
    - &few {view: lsi, dimensions: 25, max_terms: 20000, share: 0.07}
    - &many {view: lsi, dimensions: 100, max_terms: 20000, share: 0.13}
    - &few_of_parts
      <<: *few
      tokeniser: &characters {word_ngrams: 0, char_ngrams: [2, 3, 4, 5], stemmer: none}
      many_labels_tokeniser: *with_punctuation
      share: 0.09
    - &many_of_parts {<<: *many, tokeniser: *characters, many_labels_tokeniser: *with_punctuation}
    - &marking
      {view: words, name: weighted_words, weighting: phi, boost: 10, pool: max, normalize: true, fit_on: pool}
AUTO-EMBED:
  base: AUTO
  class_names: true
  views:
    - {<<: *phrases, share: 0.07}
    - {<<: *parts, share: 0.113}
    - {<<: *few, share: 0.023}
    - {<<: *many, share: 0.043}
    - {<<: *few_of_parts, share: 0.03}
    - {<<: *many_of_parts, share: 0.043}
    - *marking
    - {view: embedding, centre: true, share: 0.65}
# Encoding takes most of its time, so it self-trains on fewer texts. Several encoders divide the
# shares equally. A text's opening tells "how many" from "who is", which a mean hides.
AUTO-MAX:
  base: AUTO-EMBED
  max_unlabelled: 1500
  views:
    - {<<: *phrases, share: 0.035}
    - {<<: *parts, share: 0.06}
    - {<<: *few, share: 0.01}
    - {<<: *many, share: 0.025}
    - {<<: *few_of_parts, share: 0.015}
    - {<<: *many_of_parts, share: 0.025}
    - *marking
    - &suited {view: embedding, encoder: auto, centre: true, share: 0.62}
    - {<<: *suited, name: inner_layer, part: inner, share: 0.08}
    - {<<: *suited, name: opening, part: opening, share: 0.1}
AUTO-LARGE:
  base: AUTO-MAX
  encoder:
    models:
      - sentence-transformers/all-MiniLM-L6-v2
      - intfloat/e5-small-v2
      - sentence-transformers/all-mpnet-base-v2

# Baselines: ten lines of scikit-learn each
LINEAR-CHAR:
  base: LINEAR
  views:
    - {view: words, tokeniser: {name: scikit-learn, word_ngrams: 2, char_ngrams: []}}
    - {view: characters, tokeniser: {name: scikit-learn}}
EMBED-LINEAR: {base: EMBED, learner: logistic, C: 30}

# Other learners
LINEAR: {learner: linear, C: 1}
CNB: {learner: cnb}
TSVM: {learner: tsvm}
TSVM-test: {base: TSVM, unlabelled: test}
