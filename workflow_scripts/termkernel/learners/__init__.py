"""One module per learner, found by its name, so that editing one reruns only its methods.

Each has a `LEARNER`, which says what it can do. `protocol.py` is the contract.
"""
