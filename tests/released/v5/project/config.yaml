# A termkernel project. For every other setting, see what `termkernel init all.yaml` writes.
corpus:
  path: [tickets.csv]
  sheet_folder: sheets
  # classes: classes.csv  # to describe, rename, merge or split the classes
