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
        sources=expand(SOURCES, dataset=plan.datasets),
    output:
        datasets=INDEX,
        record=provenance("index/run"),
    log:
        log_of("index/run"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=plan.job("index"),
        readings=lambda w: readings.index(),
    shell:
        stage(
            "--sources {input.sources:q} --index {output.datasets:q}",
            "--readings {params.readings:q}",
        )


rule table:
    """One table, as CSV, Markdown and LaTeX."""
    input:
        datasets=INDEX,
        trials=lambda w: trials_of(TABLES[w.table].trials),
    output:
        csv=report(
            f"{RESULTS}/tables/{{table}}.csv",
            caption="../report/table.rst",
            category="Tables",
        ),
        md=f"{RESULTS}/tables/{{table}}.md",
        tex=f"{RESULTS}/tables/{{table}}.tex",
        record=provenance("tables/{table}"),
    log:
        log_of("tables/{table}"),
    wildcard_constraints:
        table=one_of(TABLES),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=plan.job("table"),
    shell:
        stage(
            "--evidence {input.datasets:q} {input.trials:q} --name {wildcards.table}",
            "--forms {output.csv:q} {output.md:q} {output.tex:q}",
        )


rule figure:
    """One figure, as PNG and PDF."""
    input:
        datasets=INDEX,
        trials=lambda w: trials_of(FIGURES[w.figure].trials),
        readings=lambda w: other_readings() if w.figure == "readings" else [],
    output:
        png=report(
            f"{RESULTS}/figures/{{figure}}.png",
            caption="../report/figure.rst",
            category="Figures",
        ),
        pdf=f"{RESULTS}/figures/{{figure}}.pdf",
        record=provenance("figures/{figure}"),
    log:
        log_of("figures/{figure}"),
    wildcard_constraints:
        figure=one_of(FIGURES),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=plan.job("figure"),
    shell:
        stage(
            "--evidence {input.datasets:q} {input.trials:q} {input.readings:q}",
            "--name {wildcards.figure} --forms {output.png:q} {output.pdf:q}",
        )


rule audit:
    """A verdict on every claim."""
    input:
        datasets=INDEX,
        trials=lambda w: trials_of(TRIALS),
        readings=lambda w: other_readings(),
    output:
        verdicts=report(
            f"{RESULTS}/audit.csv", caption="../report/audit.rst", category="Audit"
        ),
        claims=report(
            f"{RESULTS}/claims.csv", caption="../report/audit.rst", category="Audit"
        ),
        readings=f"{RESULTS}/readings.csv",
        record=provenance("audit/audit"),
    log:
        log_of("audit/audit"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=plan.job("audit"),
    shell:
        stage(
            "--evidence {input.datasets:q} {input.trials:q} {input.readings:q}",
            "--verdicts {output.verdicts:q} {output.claims:q} {output.readings:q}",
        )


rule html_report:
    """One page with all of it."""
    input:
        verdicts=f"{RESULTS}/audit.csv",
        tables=lambda w: [f"{RESULTS}/tables/{name}.csv" for name in in_report(TABLES)],
        figures=lambda w: [f"{RESULTS}/figures/{x}.png" for x in in_report(FIGURES)],
    output:
        page=f"{RESULTS}/report.html",
        record=provenance("report/report"),
    log:
        log_of("report/report"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=plan.job("report"),
    shell:
        stage(
            "--evidence {input.verdicts:q} {input.tables:q} {input.figures:q}",
            "--page {output.page:q}",
        )


rule figures:
    """Redraw every table and figure from the stored trials, whatever settings made them."""
    log:
        log_of("redraw"),
    conda:
        ENVIRONMENT
    params:
        run=RUN_MODULE,
        results=lambda w: RESULTS,
    shell:
        "{params.run} deepxplore redraw {params.results:q} --locked >{log:q}"


rule readings:
    """The whole run, with every other reading of the paper, the dear ones too."""
    input:
        report=f"{RESULTS}/report.html",


for item in (name for name in TABLES | FIGURES if name != "readings"):

    rule:
        name:
            item
        input:
            table=[f"{RESULTS}/tables/{item}.csv"] if item in TABLES else [],
            figure=[f"{RESULTS}/figures/{item}.png"] if item in FIGURES else [],
