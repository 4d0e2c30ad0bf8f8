# These take seconds, which is less than a cluster takes to start a job.
localrules:
    index,
    table,
    figure,
    audit,
    html_report,
    figures,


rule index:
    """Record which datasets belong to the run."""
    input:
        [f"{RESULTS}/sources/{dataset}.json" for dataset in plan.datasets],
    output:
        f"{RESULTS}/run.json",
        provenance("index/run"),
    log:
        log_of("index/run"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        spec=lambda w: plan.spec("index"),
    shell:
        JOB


rule table:
    """One table, as CSV, Markdown and LaTeX."""
    input:
        f"{RESULTS}/run.json",
        lambda w: trials_of(TABLES[w.table]),
    output:
        report(
            f"{RESULTS}/tables/{{table}}.csv",
            caption="../report/table.rst",
            category="Tables",
        ),
        f"{RESULTS}/tables/{{table}}.md",
        f"{RESULTS}/tables/{{table}}.tex",
        provenance("tables/{table}"),
    log:
        log_of("tables/{table}"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        spec=lambda w: plan.spec("table", name=w.table),
    shell:
        JOB


rule figure:
    """One figure, as PNG and PDF."""
    input:
        f"{RESULTS}/run.json",
        lambda w: trials_of(FIGURES[w.figure]),
    output:
        report(
            f"{RESULTS}/figures/{{figure}}.png",
            caption="../report/figure.rst",
            category="Figures",
        ),
        f"{RESULTS}/figures/{{figure}}.pdf",
        provenance("figures/{figure}"),
    log:
        log_of("figures/{figure}"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        spec=lambda w: plan.spec("figure", name=w.figure),
    shell:
        JOB


rule audit:
    """A verdict on every claim."""
    input:
        f"{RESULTS}/run.json",
        lambda w: trials_of(TRIALS),
    output:
        report(f"{RESULTS}/audit.csv", caption="../report/audit.rst", category="Audit"),
        provenance("audit/audit"),
    log:
        log_of("audit/audit"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        spec=lambda w: plan.spec("audit"),
    shell:
        JOB


rule html_report:
    """One page with all of it."""
    input:
        f"{RESULTS}/audit.csv",
        expand(f"{RESULTS}/tables/{{table}}.csv", table=TABLES),
        expand(f"{RESULTS}/figures/{{figure}}.png", figure=FIGURES),
    output:
        f"{RESULTS}/report.html",
        provenance("report/report"),
    log:
        log_of("report/report"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        spec=lambda w: plan.spec("report"),
    shell:
        JOB


rule figures:
    """Redraw every table and figure from the stored trials, whatever settings made them."""
    log:
        log_of("redraw"),
    conda:
        ENVIRONMENT
    params:
        results=lambda w: RESULTS,
    shell:
        '"$DEEPXPLORE_PYTHON" -P -m deepxplore redraw {params.results:q} --locked >{log:q}'


for item in TABLES | FIGURES:

    rule:
        name:
            item
        input:
            [f"{RESULTS}/tables/{item}.csv"] if item in TABLES else [],
            [f"{RESULTS}/figures/{item}.png"] if item in FIGURES else [],
