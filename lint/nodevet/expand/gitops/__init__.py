"""Kustomize overlays, and the Flux and Argo CD objects that apply them."""
