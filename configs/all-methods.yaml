# Every method but AUTO-LARGE, on Reuters. AUTO-MAX and the EMBED methods need the extra "embed".
#   snakemake --cores 8 --configfile configs/all-methods.yaml
outdir: results-all-methods
methods:
  [T, CW, EW, TS, CW-phi, RF, IG, OR, BNS, NB, LSI, LSI-sample, LINEAR, CNB, TSVM, TSVM-test,
   HYBRID, EMBED, HYBRID-EMBED, AUTO, AUTO-EMBED, AUTO-MAX]
