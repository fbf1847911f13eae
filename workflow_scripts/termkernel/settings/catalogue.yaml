# The methods that come with termkernel. docs/methods.md explains the keys.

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
LSI: {representation: lsi, dimensions: 100, fit_on: pool}
LSI-sample: {base: LSI, fit_on: sample}
EMBED: {representation: embedding}

# Ours
HYBRID:
  weighting: phi
  boost: 10
  normalize: true
  sigma_factor: 0.8
  threshold: adaptive
  extra_kernels:
    - {representation: lsi, dimensions: 25, share: 0.25}
    - {representation: lsi, dimensions: 100, share: 0.15}
HYBRID-EMBED:
  base: HYBRID
  extra_kernels:
    - {representation: lsi, dimensions: 25, share: 0.15}
    - {representation: lsi, dimensions: 100, share: 0.1}
    - {representation: embedding, share: 0.3}

# Other learners
LINEAR: {learner: linear, C: 1}
CNB: {learner: cnb}
TSVM: {learner: tsvm}
TSVM-test: {base: TSVM, unlabelled: test}
