# Compute nodes often have no network.
localrules:
    fetch_data,
    own_data,
    fetch_weights,


rule fetch_data:
    """Prepare a dataset from the best source in reach."""
    output:
        data=directory(DATA),
        record=provenance("data/{dataset}"),
    log:
        log_of("data/{dataset}"),
    wildcard_constraints:
        dataset=one_of(DATASETS),
    priority: 4
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=lambda w: plan.fetching_job("fetch_data", w.dataset),
        reach=lambda w: plan.reach(f"data/{w.dataset}/status.json"),
        folder=lambda w: plan.folder(w.dataset),
        fingerprint=lambda w: plan.fingerprint(w.dataset),
        options=lambda w: plan.data_options(w.dataset),
    shell:
        stage(
            "--data {output.data:q} --reach {params.reach:q} --folder {params.folder:q}",
            "--fingerprint {params.fingerprint} --options {params.options:q}",
        )


rule own_data:
    """Prepare a dataset from the user's own files."""
    output:
        data=directory(DATA),
        record=provenance("data/{dataset}"),
    log:
        log_of("data/{dataset}"),
    wildcard_constraints:
        dataset=one_of(plan.config.own),
    priority: 4
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=lambda w: plan.job("own_data", w.dataset),
        own=lambda w: as_json(plan.config.own[w.dataset]),
        fingerprint=lambda w: plan.fingerprint(w.dataset),
    shell:
        stage(
            "--data {output.data:q} --own {params.own:q} --fingerprint {params.fingerprint}",
        )


checkpoint fetch_weights:
    """Choose the weights. What follows runs only for the datasets that are ready."""
    input:
        data=DATA,
    output:
        choice=SOURCES,
        record=provenance("weights/{dataset}"),
    log:
        log_of("weights/{dataset}"),
    priority: 4
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=0,
    params:
        job=lambda w: plan.fetching_job("fetch_weights", w.dataset),
        reach=lambda w: plan.reach(f"sources/{w.dataset}.json"),
        weights=plan.config.weights,
    shell:
        stage(
            "--data {input.data:q} --choice {output.choice:q}",
            "--reach {params.reach:q} --weights {params.weights}",
        )


rule models:
    """Build a dataset's models, and load or train their weights."""
    input:
        data=DATA,
        sources=SOURCES,
    output:
        models=directory(MODELS),
        record=provenance("models/{dataset}"),
    log:
        log_of("models/{dataset}"),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=needs_gpu,
    params:
        job=lambda w: plan.job("models", w.dataset, plan.family(w.dataset)),
        family=lambda w: plan.family(w.dataset),
        seed=lambda w: 0 if w.dataset in plan.config.own else plan.config.seed,
        recipe=lambda w: plan.recipe(w.dataset),
    shell:
        stage(
            "--data {input.data:q} --sources {input.sources:q} --models {output.models:q}",
            "--family {params.family} --seed {params.seed} --recipe {params.recipe:q}",
        )
