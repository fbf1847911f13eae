# Applies to every run, on top of any --profile, so cores and executor stay out of it.
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
