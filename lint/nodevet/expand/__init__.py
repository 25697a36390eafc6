"""Works out what a project deploys: plain manifests, Kustomize, Helm, Terraform and the rest."""
