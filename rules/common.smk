# The functions that the rules use for their params and inputs.

import json
import shlex
from collections import UserString
from operator import attrgetter

from termkernel.experiment.samples import rung_below
from termkernel.home import SCRIPTS
from termkernel.methods.definitions import METHOD_NAME
from termkernel.workflow.digest import code_digest
from termkernel.workflow.resources import Training, growing, growing_with_one_cell

training = Training(suite)
# A plan has one corpus's settings, with each `auto` settled, and its methods and sample sizes.
plan_of = suite.plan_of


wildcard_constraints:
    corpus=suite.names,
    method=METHOD_NAME,
    size=r"\d+|\d+-shot|all",


# Params


def word(value):
    """A value for the command line: a text as it is, nothing for None, and otherwise JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, sort_keys=True)


def untracked(value):
    """A param that cannot change the result. Snakemake compares only those of built-in types."""
    return UserString(word(value))


def python(script):
    """The command for a file in workflow_scripts/. A reinstall may move it, and reruns nothing."""
    return untracked(shlex.join([*experiment.python, str(SCRIPTS / script)]))


def by_source(**scripts):
    """The command that suits the job's corpus: Reuters, another public one, or the user's own."""
    return lambda wildcards: python(scripts[plan_of(wildcards).source])


def setting(key):
    """A key of config.yaml, such as "plot.dpi", as it holds for the job's corpus."""
    return lambda wildcards: word(attrgetter(key)(plan_of(wildcards).settings))


def planned(name):
    """What termkernel/workflow/plan.py makes of several settings, under this name."""
    return lambda wildcards: word(getattr(plan_of(wildcards), name))


def digest_of(rule):
    """It changes with the code that the job imports, and with the digest of any job before it.

    Snakemake itself sees neither imports, nor a change behind a file that has been deleted.
    """

    def digest(wildcards):
        others = {name: value for name, value in wildcards.items() if name != "corpus"}
        return getattr(plan_of(wildcards), rule)(**others)

    return digest


def method_of(wildcards):
    return plan_of(wildcards).methods[wildcards.method]


def method_definition(wildcards):
    return word(plan_of(wildcards).definition(wildcards.method))


def tokeniser_settings(wildcards):
    return word(plan_of(wildcards).tokeniser(wildcards.get("tokeniser", "")))


def cache_size(wildcards):
    return untracked(plan_of(wildcards).settings.svm.cache_size)


def encoder_copies(wildcards):
    """One folder serves every method and corpus, so it is no job's output."""
    return untracked(str(suite.outdir / "work/encoder"))


def shown(path, category):
    """A result that `snakemake --report` includes. Its caption has the same stem."""
    of_one_corpus = suite.several and path.startswith("<results>")
    return report(
        path,
        caption=f"captions/{Path(path).stem}.rst",
        category=category,
        subcategory="{corpus}" if of_one_corpus else None,
    )


# Inputs


def outdir_marker(wildcards):
    """A file that is new whenever Snakemake's records are not those of this outdir."""
    return [local(str(marker)) for marker in experiment.markers(plan_of(wildcards))]


def downloaded_source(wildcards):
    """The user's own texts need no download."""
    return [] if plan_of(wildcards).settings.corpus.path else "<results>/work/source.zip"


def counts_files(wildcards, tokenisers):
    plan = plan_of(wildcards)
    return sorted({f"<results>/work/{plan.counts_file(each)}" for each in tokenisers})


def counts_of_method(wildcards):
    return counts_files(wildcards, method_of(wildcards).tokenisers)


def counts_of_first_view(wildcards):
    return counts_files(wildcards, method_of(wildcards).views[0].tokenisers)


def counts_of_pooled_view(wildcards):
    return counts_files(wildcards, plan_of(wildcards).pooled[wildcards.view].tokenisers)


def samples_file(plan, method, size):
    """All methods share the samples of a size, but for those that choose their own."""
    own = f"{method}/" if plan.chooses(method, size) else ""
    return f"<results>/samples/{own}{size}.json"


def samples_of_cell(wildcards):
    return samples_file(plan_of(wildcards), wildcards.method, wildcards.size)


def samples_of_size_below(wildcards):
    below = rung_below(int(wildcards.size))
    return samples_file(plan_of(wildcards), wildcards.method, below) if below else []


def pooled_views(wildcards):
    names = sorted({view.name for view in method_of(wildcards).views if view.is_prepared})
    return expand("<results>/work/views/{view}.npz", view=names)


def if_weighted(path):
    return lambda wildcards: path if method_of(wildcards).has_weights_file else []


def if_embedded(path):
    return lambda wildcards: path if method_of(wildcards).encoders else []


def if_taught(path):
    return lambda wildcards: path if method_of(wildcards).machine_labels else []


def if_choosing_encoders(path):
    return lambda wildcards: path if method_of(wildcards).chooses_encoders else []


def every_cell(path, only="methods", largest=False):
    """The file of each method and size. `only` may be "weighted" or "embedding"."""

    def files(wildcards):
        plan = plan_of(wildcards)
        return [
            path.replace("{method}", method).replace("{size}", str(size))
            for method, size in plan.cells
            if method in getattr(plan, only) and (size == plan.sizes[-1] or not largest)
        ]

    return files


def every_sample(wildcards):
    plan = plan_of(wildcards)
    return sorted({samples_file(plan, method, size) for method, size in plan.cells})


def every_pooled_view(wildcards):
    return expand("<results>/work/views/{view}.npz", view=list(plan_of(wildcards).pooled))


def every_encoder(wildcards):
    return expand("<results>/work/encoders/{method}.json", method=plan_of(wildcards).embedding)


def in_every_corpus(*paths):
    """For a rule that has no wildcard {corpus}. A path may be a function, as any input may."""

    def files(_):
        return [
            file.replace("<results>", f"<outdir>/{name}") if name else file
            for name in suite.plans
            for path in paths
            for file in (path({"corpus": name}) if callable(path) else [path])
        ]

    return files
