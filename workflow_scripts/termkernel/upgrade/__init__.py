"""Every migration of what an earlier release stored. No other code knows an older form."""
