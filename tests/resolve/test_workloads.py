from nodevet.catalogue import KINDS
from nodevet.resolve.workloads import Workload
from tests.support.lifecycle import scan_of
from tests.support.manifests import node_pool

CRON_JOB = """
apiVersion: batch/v1
kind: CronJob
metadata: {name: train}
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - image: train
              livenessProbe: {exec: {command: [ping]}}
              readinessProbe: {httpGet: {port: 80}}
              resources: {limits: {nvidia.com/gpu: 2}}
            - image: log
              resources: {limits: {nvidia.com/gpu: "0"}}
"""
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: idle}\nspec: {containers: [{image: idle}]}\n"
VOLCANO_JOB = "apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: other}\n"


def workloads_in(scan, kind="workload"):
    return list(map(Workload, scan.deployments[0].manifests(KINDS[kind])))


def scan_with(project, files):
    return scan_of(project, {"a/pool.yaml": node_pool(), **files})


def test_probes_and_gpus_are_found_in_the_pod_template(project):
    (job,) = workloads_in(scan_with(project, {"a/job.yaml": CRON_JOB}))
    assert [probe.plain() for probe in job.exec_probes] == [{"command": ["ping"]}]
    assert [amount.integer for amount in job.gpu_requests] == [2]


def test_a_deployment_has_only_its_own_workloads_of_kubernetes_groups(project):
    scan = scan_with(project, {"a/job.yaml": CRON_JOB, "a/x.yaml": VOLCANO_JOB, "b/pod.yaml": POD})
    assert [one.label for one in workloads_in(scan)] == ["CronJob `train`"]


def test_a_file_without_the_word_is_not_parsed(project):
    scan = scan_with(project, {"a/job.yaml": CRON_JOB, "a/pod.yaml": POD})
    assert [one.name for one in workloads_in(scan, "exec-probe")] == ["train"]
    assert "a/pod.yaml" not in scan.project.index.decoded
