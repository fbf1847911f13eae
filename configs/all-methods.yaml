# Every method on Reuters. EMBED and HYBRID-EMBED need the extra "embed"; leave them out without it.
#   snakemake --cores 8 --configfile configs/all-methods.yaml
outdir: results-all-methods
methods:
  [T, CW, EW, TS, CW-phi, RF, IG, OR, BNS, NB, LSI, LSI-sample, LINEAR, CNB, TSVM, TSVM-test,
   HYBRID, EMBED, HYBRID-EMBED]
