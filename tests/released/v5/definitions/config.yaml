methods:
- ALL
- NO-STEPS
- NO-NAMES
- NO-LAYERS
- ONLY-WORDS
- LESS
- PREFIXED
- BARE
- NESTED
- TOPICS
- WIDE
- NAMED
- SCRATCH
corpus:
  path: tickets.csv
  text: body
  label: queue
definitions:
  ALL:
    base: AUTO
    params:
      ridge: 0.1
      inverse_temperature: 6
      search_examples: 500
      search_steps: 3
      step_scale: 0.3
      supervised_weights:
      - 0.2
      - 0.4
      supervised_folds: 3
      name_strengths:
      - 1
      - 2
      lone_name_strength: 6
      handover:
      - 5
      - 50
      multi_label_handover:
      - 0
      - 20
      dataless_strength: 3
      dataless_fractions:
      - 0.4
      - 0.8
      dataless_ridge: 2
      mean_shrinkage: 0.5
      spread_power: 0.25
      least_spread: 0.01
      scale_limits:
      - 0.6
      - 2
      threshold_range:
      - 0.1
      - 0.6
      threshold_smoothing: 2
      peak_prior: 8
      height_prior: 4
      threshold_rise: 0.5
      rise_prior: 15
      pseudo_label_fraction: 0.8
      pseudo_label_ridge: 0.4
      least_precision: 0.6
      many_examples: 5000
      landmarks: 500
      landmark_features: 200
      landmark_weight: 0.4
      term_weight_power: 0.5
      ridge_path:
      - 1
      - 0.1
      class_weight_power: 0.25
      tolerance: 0.1
      most_passes: 20
      held_out_examples: 2000
      held_out_fraction: 0.2
      double_precision_rows: 100
  NO-STEPS:
    base: AUTO
    without:
    - kernel_learning
    - class_balancing
    - self_training
  NO-NAMES:
    base: AUTO-EMBED
    without:
    - class_names
    - embedding
  NO-LAYERS:
    base: AUTO-MAX
    without:
    - inner_layer
    - opening
  ONLY-WORDS:
    base: AUTO
    without:
    - characters
    - lsi
    - weighted_words
  LESS:
    base: AUTO
    sweep:
      without:
      - kernel_learning
      - class_names
      - class_balancing
      - self_training
      - words
      - characters
      - lsi
      - weighted_words
  PREFIXED:
    base: AUTO
    sweep:
      params.pseudo_label_fraction:
      - 0.4
      - 0.8
  BARE:
    base: AUTO
    sweep:
      least_precision:
      - 0.3
      - 0.6
  NESTED:
    base: AUTO
    sweep:
      params:
        ridge:
        - 0.2
  TOPICS:
    base: AUTO
    sweep:
      lsi.dimensions:
      - 5
      weighted_words.boost:
      - 2
  WIDE:
    base: AUTO
    sigma_factor: 2
  NAMED:
    base: AUTO
    class_names: true
    max_unlabelled: 5
    unlabelled: pool
    columns: false
  SCRATCH:
    learner: auto
    params:
      many_examples: 20
      landmarks: 10
    views:
    - view: words
      fit_on: pool
      kernel: linear
    - view: characters
      sigma_factor: 0.5
      many_labels_tokeniser:
        name: scikit-learn
    - view: lsi
      dimensions: 5
    - view: words
      name: marking
      weighting: chi2
      pool: max
      normalize: true
