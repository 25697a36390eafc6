"""Finds the folders that may bear on nodes by their bytes, so that no other is parsed."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from nodevet.catalogue import KINDS
from nodevet.discover import names
from nodevet.discover.names import CONFIGURATION_SUFFIXES
from nodevet.discover.project import Project

_NODES = re.compile(
    rb"[Kk]arpenter|node_groups?\b|node-group|worker_groups|eks-workers|amiSelectorTerms|expireAfter"
    rb"|amazon-eks-|bottlerocket|/aws/service/eks/|eks/bootstrap\.sh|nodeadm|node\.eks\.aws"
    rb"|bootstrap_user_data|cluster_joining_userdata"
)
_MANIFESTS = re.compile(rb"kubectl_manifest|kubernetes_manifest|helm[-_]release")
_USER_DATA = re.compile(rb"user[-_]?data|custom_data|startup[-_]script", re.IGNORECASE)
_CLUSTER = re.compile(rb"kubernetes\.io/cluster/|aws_eks_cluster|settings\.kubernetes")
_CLUSTER_VERSION = re.compile(rb'"aws_eks_cluster"|cluster_version|kubernetes_version')
_LOCAL_SOURCE = re.compile(rb"""\bsource"?\s*[=:]\s*"(\.[^"\n]*)""")


class Survey:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.folders: dict[str, list[str]] = defaultdict(list)
        for path in project.with_suffix("tf", "tofu", "json"):
            if path.endswith(CONFIGURATION_SUFFIXES):
                self.folders[names.folder_of(path)].append(path)
        # The folders that bear on nodes, and those that may call them as modules.
        self.relevant = self._with_callers(set(filter(self._bears_on_nodes, self.folders)))
        units = project.named("terragrunt.hcl")
        is_used = units and (self.relevant or self._terragrunt_bears_on_nodes())
        self.units = units if is_used else []

    @cached_property
    def clusters(self) -> set[str]:
        """The folders that may tell a cluster's version, and those that may call them."""
        paths = (path for paths in self.folders.values() for path in paths)
        found = (path for path in paths if _CLUSTER_VERSION.search(self._content(path)))
        return self._with_callers(set(map(names.folder_of, found)))

    def mentions_nodes(self, path: str) -> bool:
        data = self._content(path)
        return bool(_NODES.search(data) or (_USER_DATA.search(data) and _CLUSTER.search(data)))

    def _content(self, path: str) -> bytes:
        """Roots often share files through links, which have no content of their own."""
        project = self._project
        return project.searchable(path) or project.searchable(project.resolve("", path) or path)

    def _bears_on_nodes(self, folder: str) -> bool:
        data = b"\n".join(map(self._content, self.folders[folder]))
        if _NODES.search(data):
            return True
        if _MANIFESTS.search(data) and self._has_node_manifests:
            return True
        return bool(_USER_DATA.search(data) and (_CLUSTER.search(data) or self._has_user_data_file))

    def _terragrunt_bears_on_nodes(self) -> bool:
        return self._has_user_data_file or any(
            map(self.mentions_nodes, self._project.with_suffix("hcl"))
        )

    @cached_property
    def _has_node_manifests(self) -> bool:
        return bool(
            self._project.holding(
                ("karpenter.sh/", "karpenter.k8s", "amiSelectorTerms", "expireAfter"),
                self._project.index.paths,
            )
        )

    @cached_property
    def _has_user_data_file(self) -> bool:
        """Whether some file would count as user data by name or content, unless it is excused."""
        named = (path for path in self._project.index.paths if "data" in path.lower())
        scripts = (path for path in named if not path.endswith(CONFIGURATION_SUFFIXES))
        by_name = any(_USER_DATA.search(path.encode(errors="replace")) for path in scripts)
        return by_name or bool(
            self._project.holding(
                (*KINDS["bootstrap"].words, "#cloud-config"), self._project.index.paths
            )
        )

    def _with_callers(self, found: set[str]) -> set[str]:
        callers = defaultdict(set)
        for folder, paths in self.folders.items() if found else ():
            for path in paths:
                for source in _LOCAL_SOURCE.findall(self._content(path)):
                    callers[self._project.resolve(folder, source.decode("latin-1"))].add(folder)
        pending = list(found)
        while pending:
            new = callers[pending.pop()] - found
            found |= new
            pending += new
        return found
