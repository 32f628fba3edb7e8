apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ingest}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: ingest}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: segment}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: segment}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: detect}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: detect}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: dedupe}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: dedupe}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: prioritise}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: prioritise}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: console}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: console}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: triton}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: triton}}
