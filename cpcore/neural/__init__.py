"""The neural networks: sentence encoders and the entailment judge, and how they are run."""
