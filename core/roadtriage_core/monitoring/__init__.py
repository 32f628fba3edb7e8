"""What an SRE sees of a service: metrics, probes, JSON logs and traces."""
