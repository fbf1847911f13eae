# Applies to every run, on top of any --profile, so cores and executor stay out of it.
scheduler: greedy
rerun-incomplete: true
keep-going: true  # a method that fails stops only its own jobs
show-failed-logs: true
