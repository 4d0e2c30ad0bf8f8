# Compute nodes often have no network.
localrules:
    fetch_data,
    fetch_weights,


rule fetch_data:
    """Prepare a dataset from the best source in reach."""
    output:
        directory(DATA),
        provenance("data/{dataset}"),
    log:
        log_of("data/{dataset}"),
    priority: 4
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        spec=lambda w: plan.data_spec(w.dataset),
    shell:
        JOB


checkpoint fetch_weights:
    """Choose the weights. What follows runs only for the datasets that are ready."""
    input:
        DATA,
    output:
        f"{RESULTS}/sources/{{dataset}}.json",
        provenance("weights/{dataset}"),
    log:
        log_of("weights/{dataset}"),
    priority: 4
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        spec=lambda w: plan.weights_spec(w.dataset),
    shell:
        JOB


rule models:
    """Build a dataset's models, and load or train their weights."""
    input:
        DATA,
        f"{RESULTS}/sources/{{dataset}}.json",
    output:
        directory(MODELS),
        provenance("models/{dataset}"),
    log:
        log_of("models/{dataset}"),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=plan.gpu,
    params:
        spec=lambda w: plan.models_spec(w.dataset),
    shell:
        JOB
