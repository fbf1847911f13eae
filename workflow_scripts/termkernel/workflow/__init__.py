"""What the Snakefile needs: the plan of jobs, locks, resources and the terminal."""
