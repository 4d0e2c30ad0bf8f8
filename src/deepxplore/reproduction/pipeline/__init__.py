"""What the Snakemake rules call: the config, the job runner and the stages."""
