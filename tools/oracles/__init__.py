"""Generated projects, built by nodevet and by the real Helm, Kustomize and OpenTofu."""
