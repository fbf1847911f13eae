"""Pretrained sentence encoders: finding, choosing and running them, and keeping their vectors."""
