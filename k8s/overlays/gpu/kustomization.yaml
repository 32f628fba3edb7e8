apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - path: gpu-pod.yaml
    target: {kind: Deployment, name: triton|dedupe}
  - target: {kind: Deployment, name: triton}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/memory, value: 8Gi}
      - {op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 12Gi}
  - target: {kind: Deployment, name: dedupe}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/image, value: roadtriage-gpu}
  # Each replica takes a whole GPU.
  - target: {kind: ScaledObject, name: dedupe}
    patch: |-
      - {op: replace, path: /spec/maxReplicaCount, value: 2}
images:
  - {name: roadtriage-gpu, newTag: 0.1.0}
