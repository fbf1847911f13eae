# The stages that a run can stop after.


rule split_all:
    """Stop after the samples."""
    input:
        in_every_corpus(every_sample),


rule represent_all:
    """Stop after the decompositions and embeddings."""
    input:
        in_every_corpus(
            every_pooled_view,
            every_cell("<results>/work/embeddings/{method}/{size}.npz", only="embedding"),
        ),


rule weights_all:
    """Stop after the weights."""
    input:
        in_every_corpus(every_cell("<results>/weights/{method}/{size}.npz", only="weighted")),


rule train_all:
    """Stop after training."""
    input:
        in_every_corpus(every_cell("<results>/decisions/{method}/{size}.npz")),


rule evaluate_all:
    """Stop after scoring."""
    input:
        in_every_corpus("<results>/work/scores.npz"),


# With several corpora these rules have a wildcard too, and so cannot be targets themselves.
if suite.several:
    for stage, result in {
        "parse": "<results>/work/documents.jsonl",
        "count": "<results>/work/counts.npz",
        "partition": "<results>/work/design.npz",
        "aggregate": "<results>/summary.csv",
        "compare": "<results>/comparisons.csv",
        "table": "<results>/table.csv",
        "plot": "<results>/learning_curve.png",
        "provenance": "<results>/provenance.json",
        "report": "<results>/report.html",
    }.items():

        rule:
            name:
                f"{stage}_all"
            input:
                in_every_corpus(result),
