"""The command that shows what a run would submit."""

from farkle.cli.options import Config, Players, Workers


def cluster(config: Config, players: Players = None, workers: Workers = None) -> None:
    """Print the SLURM job script or Kubernetes manifest of a run. Submits and writes nothing."""
    from farkle.cluster.launch import submission
    from farkle.pipeline.config import load_config
    from farkle.pipeline.planning.defaults import layout_for
    from farkle.service.solving import cluster_settings, require_local_memory

    loaded = load_config(config, players=players)
    settings = cluster_settings(loaded.cluster, config, workers, None)
    text = submission(settings)
    require_local_memory(settings, layout_for(loaded))
    print(text, end="")
