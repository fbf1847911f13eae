# Every method on Reuters. AUTO-MAX and those with EMBED in their name need the extra "embed".
#   snakemake --cores 8 --configfile configs/all-methods.yaml
outdir: results-all-methods
methods:
  [T, CW, EW, TS, CW-phi, RF, IG, OR, BNS, NB, LSI, LSI-sample, LINEAR, CNB, TSVM, TSVM-test,
   HYBRID, EMBED, HYBRID-EMBED, AUTO, AUTO-EMBED, AUTO-MAX]
