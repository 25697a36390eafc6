"""Helm releases that Flux, Argo CD, helmfile or a values file describe."""
