"""Stands in for you in the tutorial: fills a sheet's labels with those of tickets.csv."""

import sys

import pandas as pd

sheet = pd.read_csv(sys.argv[1])
queues = pd.read_csv("tickets.csv", index_col="ticket").queue
sheet.assign(label=sheet.ticket.map(queues)).to_csv(sys.argv[1], index=False)
