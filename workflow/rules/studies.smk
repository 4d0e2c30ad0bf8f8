rule study:
    """Run one study on one dataset."""
    input:
        DATA,
        MODELS,
        suites_for,
    output:
        trials("{study}"),
        provenance("{study}/{dataset}"),
    log:
        log_of("{study}/{dataset}"),
    wildcard_constraints:
        study="accuracy|code_coverage|whole_test_set|overlap|diversity|input_coverage|sweep_steps|twins|retraining|referee",
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=plan.gpu,
    params:
        spec=lambda w: plan.study_spec(w.study, w.dataset),
    shell:
        JOB


rule pollution_study:
    """Plant wrong labels, and look for them."""
    input:
        DATA,
        MODELS,
    output:
        trials("pollution"),
        trials("pollution_examples"),
        provenance("pollution/{dataset}"),
    log:
        log_of("pollution/{dataset}"),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=plan.gpu,
    params:
        spec=lambda w: plan.study_spec("pollution", w.dataset),
    shell:
        JOB


rule timing_study:
    """Tables 8 to 11. It takes every core, so that nothing else runs beside it."""
    input:
        DATA,
        MODELS,
    output:
        trials("full_coverage"),
        trials("sweeps"),
        provenance("timing/{dataset}"),
    log:
        log_of("timing/{dataset}"),
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        gpu=plan.gpu,
    params:
        spec=lambda w: plan.study_spec("timing", w.dataset),
    shell:
        JOB
