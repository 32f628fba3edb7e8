apiVersion: v1
kind: Namespace
metadata:
  name: roadtriage
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# It has no rights in the cluster. Annotate it to reach the bucket by workload identity.
apiVersion: v1
kind: ServiceAccount
metadata: {name: roadtriage}
